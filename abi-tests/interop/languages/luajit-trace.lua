-- Errors raised under compiled code, for which LuaJIT registers a table. It unwinds to the trace,
-- leaves it, and raises the error again. Two throws for each error thus prove that a trace ran.
--
-- REQUIRES: luajit
-- RUN: %preloaded luajit %s 2> %t | FileCheck %s -DCOMPILED=true
-- RUN: FileCheck %s --check-prefix=THROWS -DCOUNT=6 < %t
-- RUN: %preloaded luajit -joff %s 2> %t | FileCheck %s -DCOMPILED=false
-- RUN: FileCheck %s --check-prefix=THROWS -DCOUNT=3 < %t
--
-- CHECK-COUNT-3: compiled: [[COMPILED]], stopped at 1000: {{.*}}cannot serialize 'function'
-- THROWS: uncoil: [[COUNT]] throws

local buffer = require("string.buffer").new()
local traceinfo = require("jit.util").traceinfo

local values = {}
for i = 1, 1000 do values[i] = {i} end
values[1000][1] = print

local reached
local function encode_all()
  for i = 1, #values do
    reached = i
    buffer:reset():encode(values[i])
  end
end

for _ = 1, 3 do
  jit.flush() -- Frees the machine code, so that the next round replaces it.
  local _, message = pcall(encode_all)
  print(("compiled: %s, stopped at %d: %s"):format(traceinfo(1) ~= nil, reached, message))
end
