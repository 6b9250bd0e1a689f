// In a plugin of a C program, uncoil_is_active says whether the plugin's throws reach uncoil, however
// it was linked and whatever the program loaded first.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %cc %S/Inputs/loads-in-turn.c -ldl -o host && %cxx -O2 -fPIC %include -c %s -o plugin.o
// RUN: plugin() { %cxx -shared plugin.o -L%build "$@"; }
// RUN: plugin -o shared.so -Wl,-rpath,%build -luncoil
// RUN: plugin -o runtime-first.so -Wl,-rpath,%build -lstdc++ -luncoil
// RUN: plugin -o archive.so -l:libuncoil.a
// RUN: plugin -o hidden.so -l:libuncoil.a -Wl,--exclude-libs,ALL
// RUN: plugin -o private.so -static-libstdc++ -static-libgcc -l:libuncoil.a -Wl,--exclude-libs,ALL
// RUN: says() { answer=$1 && shift && UNCOIL_STATS=1 ./host "$@" | grep -x "active $answer, throws $answer"; }
//
// RUN: says 1 ./shared.so && says 1 ./runtime-first.so && says 1 ./archive.so && says 0 ./hidden.so
// RUN: says 1 libgcc_s.so.1 ./shared.so
// RUN: says 0 libstdc++.so.6 ./shared.so && says 0 libstdc++.so.6 ./archive.so
// RUN: says 1 libstdc++.so.6 ./private.so
// RUN: LD_PRELOAD=%dropin says 1 libstdc++.so.6 ./shared.so

#include <stdio.h>
#include <uncoil.h>

extern "C" void report() {
  const bool is_active = uncoil_is_active();
  try {
    throw 1;
  } catch (int) {
    printf("active %d, throws %d\n", is_active,
           static_cast<int>(uncoil_count(UNCOIL_COUNT_THROWS)));
  }
}
