-- LuaJIT registers each area of machine code with __register_frame, and deregisters it on a flush.
-- An error raised by a call from a trace then unwinds through that area.
-- REQUIRES: luajit
-- RUN: %preloaded luajit %s | FileCheck %s
-- CHECK: 20 rounds had traces, 20 errors left one
--
-- That proves something only if the script cannot pass without the registrations.
-- RUN: echo 'void __register_frame(void) {} void __deregister_frame(void) {}' \
-- RUN:   | %cc -shared -x c - -o %t.so
-- RUN: not sh -c 'LD_PRELOAD="%t.so %dropin" luajit %s; exit $?'

local buffer = require("string.buffer")
local traceinfo = require("jit.util").traceinfo

-- Recorded with good input, so that the bad one fails inside the compiled call.
local function decode_all(inputs)
  for i = 1, #inputs do
    buffer.decode(inputs[i])
  end
end

local inputs = {}
for i = 1, 300 do
  inputs[i] = buffer.encode(i)
end
inputs[301] = "\255"

local traced, errors = 0, 0
for _ = 1, 20 do
  jit.flush()
  local ok, message = pcall(decode_all, inputs)
  assert(not ok)
  traced = traced + (traceinfo(1) and 1 or 0)
  errors = errors + (message:find("unexpected end of buffer") and 1 or 0)
end
print(("%d rounds had traces, %d errors left one"):format(traced, errors))
