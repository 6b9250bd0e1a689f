// Switches work as people type them. One that makes no sense is reported once and ignored.
// RUN: %cxx %s -o %t
// RUN: run() { env LD_PRELOAD=%dropin "$@" %t 2>&1; }
// RUN: for value in 1 on TRUE Yes y enabled " 1 " $'1\r' '"1"' "'on'" $'" true "\r\n'; do \
// RUN:   run UNCOIL_STATS="$value" | FileCheck %s --check-prefix=COUNTED || exit; \
// RUN:   run UNCOIL_LOG="$value" | grep frame >/dev/null || exit; \
// RUN:   test -z "$(run UNCOIL_CACHE="$value")" || exit; \
// RUN: done
// COUNTED-NOT: ignoring
// COUNTED:     uncoil: 2 throws

// RUN: misses() { run UNCOIL_STATS=1 "$@" | sed 's/.* frames, \([0-9]*\) cache misses/\1/'; }
// RUN: cached=$(misses) && uncached=$(misses UNCOIL_CACHE=off) && test $uncached -gt $cached
// RUN: for value in 0 OFF false No n disabled $'0\r' '"off"'; do \
// RUN:   test -z "$(run UNCOIL_STATS="$value" UNCOIL_LOG="$value")" || exit; \
// RUN:   test "$(misses UNCOIL_CACHE="$value")" = $uncached || exit; \
// RUN: done

// A blank value is no value.
// RUN: for value in "" " " $'\r' '""'; do \
// RUN:   test "$(misses UNCOIL_CACHE="$value" UNCOIL_LOG="$value")" = $cached || exit; \
// RUN: done

// RUN: run UNCOIL_LOG='1 # why' UNCOIL_CACHE='"off' UNCOIL_STATS=2 | \
// RUN:   FileCheck %s --implicit-check-not=uncoil:
// CHECK-DAG: uncoil: ignoring UNCOIL_LOG=1 # why: expected on or off
// CHECK-DAG: uncoil: ignoring UNCOIL_CACHE="off: expected on or off
// CHECK-DAG: uncoil: ignoring UNCOIL_STATS=2: expected on or off

// The value is shown as text, on one line, and a long one leaves room for the cause.
// RUN: run UNCOIL_LOG=$'\e[2J\xc2\x9b\xff\xe2\x80\xae\n'"$(seq 2000)" | \
// RUN:   FileCheck %s --check-prefix=LONG
// LONG:     uncoil: ignoring UNCOIL_LOG=\x1b[2J\xc2\x9b\xff\xe2\x80\xae\x0a1\x0a2{{.*}}...: expected
// LONG-NOT: uncoil

int main() {
  for (volatile int round = 0; round < 2; round = round + 1) {
    try {
      throw 0;
    } catch (int) {
    }
  }
}
