-- The failure on Solaris, on purpose: given the psABI's CFA, LuaJIT takes its caller's frame for
-- its own and crashes at the first error.
--
-- REQUIRES: luajit, luajit-dev
-- RUN: ulimit -c 0
-- RUN: %preloaded luajit %s | FileCheck %s --check-prefixes=CHECK,WORKS
-- RUN: %preloaded UNCOIL_CFA=psabi,luajit=gcc luajit %s | FileCheck %s --check-prefixes=CHECK,WORKS
-- RUN: not %preloaded UNCOIL_CFA=luajit=psabi luajit %s | FileCheck %s --check-prefixes=CHECK,FAILS
-- RUN: not %preloaded UNCOIL_CFA=psabi luajit %s | FileCheck %s --check-prefixes=CHECK,FAILS
-- CHECK:     raising
-- WORKS:     false survived
-- FAILS-NOT: survived
--
-- The same where uncoil recognises LuaJIT rather than going by symbol version.
-- RUN: %cc -fexceptions %luajit_include %S/luajit-c-host.c -l:libluajit-5.1.a -lm %link -o %t
-- RUN: %unwound %t | FileCheck %S/luajit-c-host.c
-- RUN: not --crash env UNCOIL_CFA=psabi %t

print("raising")
io.stdout:flush()
print(pcall(error, "survived"))
