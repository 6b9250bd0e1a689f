// Samples in a plugin that was closed are not put down to a library that the profiler loads.
//
// RUN: %cc -O1 -shared -fPIC -DPLUGIN %s -o %t.so
// RUN: %cc -O1 %include %s %root/unwind/examples/profiler.c -luncoil-inspect %link -o %t
// RUN: env PROFILE=%t.folded %t %t.so && FileCheck %s --implicit-check-not=libz < %t.folded
// CHECK: main;[unknown]
#include <dlfcn.h>
#include <time.h>

#ifdef PLUGIN
// The gap that it leaves is large enough for libz to cover its code.
const char room_for_libz[96 << 10] = {1};

void spin(void) {
  for (const clock_t end = clock() + CLOCKS_PER_SEC / 10; clock() < end;)
    for (volatile int i = 0; i < 1000000; i++)
      continue;
}
#else
int main(int argc, char **argv) {
  void *plugin = dlopen(argv[argc - 1], RTLD_NOW);
  ((void (*)(void))dlsym(plugin, "spin"))();
  return dlclose(plugin);
}
#endif
