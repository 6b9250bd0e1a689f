-- harness.h's way of timing, for Lua. `words` may hold --operations=N.
return function(operation, words)
  local function run(count)
    local start = os.clock()
    for _ = 1, count do operation() end
    return (os.clock() - start) * 1e9
  end
  local operations = tonumber(table.concat(words, " "):match("%-%-operations=(%d+)"))
  if operations then return run(operations) / operations end
  local figures, count, spent = {}, 1, 0
  while spent < 14e6 or #figures < 3 do
    local time = run(count)
    if spent >= 4e6 then figures[#figures + 1] = time / count end
    spent = spent + time
    count = math.ceil(count * math.min(4, 1e6 / time))
  end
  table.sort(figures)
  return figures[math.floor(#figures / 2) + 1]
end
