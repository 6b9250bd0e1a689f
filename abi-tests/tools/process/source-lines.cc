// `uncoil stack --lines` adds source lines and inlined calls, and they are GDB's.
//
// REQUIRES: libdw, gdb, clang
// RUN: for compiler in "clang++ -O2 -gdwarf-4" "%cxx -O0 -g" "%cxx -O2 -g"; do \
// RUN:   $compiler %s -o %t && %running %t -- '%python -B %inputs/same_lines.py %uncoil $PID' \
// RUN:     | grep 'agrees on 5 places' || exit; \
// RUN: done
// RUN: %running %t -- '%uncoil stack --lines $PID' | FileCheck %s
#include "Inputs/park.h"

#define INLINED inline __attribute__((always_inline))

namespace app {

INLINED void inner() {
  // CHECK: #[[#N:]] [[AT:0x[0-9a-f]+]] app::inner() at {{.*}}/source-lines.cc:[[@LINE+1]] [inlined]
  park();
  NO_TAIL_CALL;
}

INLINED void outer() {
  // CHECK-NEXT: #[[#N]] [[AT]] app::outer() at {{.*}}/source-lines.cc:[[@LINE+1]] [inlined]
  inner();
  NO_TAIL_CALL;
}

FRAME void serve() {
  // CHECK-NEXT: #[[#N]] [[AT]] app::serve()+{{.*}}) at {{.*}}/source-lines.cc:[[@LINE+1]]{{$}}
  outer();
  NO_TAIL_CALL;
}

} // namespace app

int main() {
  // CHECK-NEXT: #[[#N+1]] {{.*}} main+{{.*}}) at {{.*}}/source-lines.cc:[[@LINE+1]]{{$}}
  app::serve();
  NO_TAIL_CALL;
}

// The option only adds members to the JSON.
// RUN: %running %t -- '%uncoil stack --json $PID >%t.plain && %uncoil stack --json --lines $PID >%t.lines'
// RUN: sed 's/, "file": .*"inlined": \[[^]]*\]//' %t.lines | grep -v '"start"' | diff <(grep -v '"start"' %t.plain) -
//
// Without libdw the frames are still printed, and one line names the package.
// RUN: rm -rf %t.none && mkdir %t.none && echo 'not a library' >%t.none/libdw.so.1
// RUN: %running %t -- '! LD_LIBRARY_PATH=%t.none %uncoil stack --lines $PID' 2>%t.errors | grep -F 'app::serve()+'
// RUN: count 1 <%t.errors && grep libdw1 %t.errors
