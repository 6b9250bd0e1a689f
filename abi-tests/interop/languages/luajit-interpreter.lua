-- Errors in the stock luajit's interpreter, and through C functions.
--
-- REQUIRES: luajit
-- RUN: %preloaded luajit -joff %s | FileCheck %s

-- CHECK: false plain
print(pcall(error, "plain"))

-- CHECK-NEXT: false {{.*}}attempt to index
print(pcall(function() return (nil).field end))

-- CHECK-NEXT: false inner, rethrown
print(pcall(function()
  local _, message = pcall(error, "inner")
  error(message .. ", rethrown", 0)
end))

-- CHECK-NEXT: false handled: original
print(xpcall(error, function(message) return "handled: " .. message end, "original"))

-- CHECK-NEXT: true yielded
-- CHECK-NEXT: false in a coroutine
local thread = coroutine.create(function()
  coroutine.yield("yielded")
  error("in a coroutine", 0)
end)
print(coroutine.resume(thread))
print(coroutine.resume(thread))

-- CHECK-NEXT: false {{.*}}stack overflow
local function recurse() return 1 + recurse() end
print(pcall(recurse))

-- Each level is a C function that has entered the interpreter again.
-- CHECK-NEXT: false under 50 C frames
local function nest(depth)
  if depth == 0 then error("under 50 C frames", 0) end
  string.gsub("x", "x", function() nest(depth - 1) end)
end
print(pcall(nest, 50))

-- CHECK-NEXT: false in a comparison
print(pcall(table.sort, {3, 2, 1}, function() error("in a comparison", 0) end))

-- CHECK-NEXT: false under libc's qsort
local ffi = require("ffi")
ffi.cdef("void qsort(void *, size_t, size_t, int (*)(const void *, const void *));")
print(pcall(function()
  ffi.C.qsort(ffi.new("int[2]"), 2, 4, function() error("under libc's qsort", 0) end)
end))

-- CHECK-NEXT: nil {{.*}}unexpected symbol
print(loadstring("return )"))
