// Under a preload, uncoil_is_active says whether the caller's throws reach uncoil, which those of a
// file with its own C++ runtime and unwinder do not.
//
// REQUIRES: static-libs
// RUN: rm -rf %t && mkdir %t && cd %t && %cc %S/Inputs/loads-in-turn.c -ldl -o host
// RUN: %cxx -O2 -fPIC -c %s -o pic.o && %cxx -O2 -fno-pie -c %s -o fixed.o
// RUN: says() { answer=$1 && shift && for library in %dropin %build/libuncoil.so.1; do \
// RUN:   UNCOIL_STATS=1 LD_PRELOAD=$library "$@" | grep -x "active $answer, throws $answer" || return; done; }
//
// RUN: for linker in $TEST_LINKERS; do for mode in "pic.o -pie" "fixed.o -no-pie" "pic.o -Wl,-z,now"; do \
// RUN:   link() { %cxx $mode -s -fuse-ld=$linker -ldl "$@" -o program; }; \
// RUN:   link && says 1 ./program && link -static-libgcc -static-libstdc++ && says 0 ./program || exit; \
// RUN: done; done
// RUN: %cxx pic.o -ldl -static-libstdc++ -o program && says 1 ./program
// RUN: %cxx pic.o -ldl -static-libgcc -o program && says 1 ./program
// RUN: %cxx pic.o -ldl -static-libgcc -static-libstdc++ -rdynamic -o program && says 0 ./program
//
// RUN: %cxx -shared pic.o -o shared.so && says 1 ./host ./shared.so
// RUN: %cxx -shared pic.o -static-libgcc -static-libstdc++ -o open.so && says 0 ./host ./open.so
// RUN: %cxx -shared pic.o -static-libgcc -static-libstdc++ -Wl,--exclude-libs,ALL -o closed.so
// RUN: says 0 ./host ./closed.so
//
// A host's shared runtime takes the place of one that a plugin has not hidden.
// RUN: %cxx -xc %S/Inputs/loads-in-turn.c -ldl -Wl,--no-as-needed -o cxx-host
// RUN: says 1 ./cxx-host ./open.so && says 0 ./cxx-host ./closed.so
//
// A C library that asks on a program's behalf gets the program's answer.
// RUN: echo 'int ask(_Bool (*is_active)(void)) { return is_active() + 0; }' | %cc -xc - -shared -fPIC -o libask.so
// RUN: %cxx -DINDIRECT %s ./libask.so -ldl -o program && says 1 ./program
// RUN: %cxx -DINDIRECT %s ./libask.so -ldl -static-libgcc -static-libstdc++ -o program && says 0 ./program

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>

extern "C" int ask(bool (*is_active)());

extern "C" void report() {
  const auto is_active = reinterpret_cast<bool (*)()>(dlsym(RTLD_DEFAULT, "uncoil_is_active"));
  const auto count = reinterpret_cast<uint64_t (*)(int)>(dlsym(RTLD_DEFAULT, "uncoil_count"));
#ifdef INDIRECT
  const bool before = ask(is_active);
#else
  const bool before = is_active();
#endif
  try {
    throw 1;
  } catch (int) {
    if (is_active() == before)
      printf("active %d, throws %d\n", before, static_cast<int>(count(0)));
  }
}

int main() {
  report();
}
