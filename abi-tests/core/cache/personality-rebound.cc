// A plugin comes back at the same address with another personality, which must be asked where the
// stock one's answer was remembered.
//
// RUN: %cxx -shared -fPIC -DSPY %s -o %t.spy.so
// RUN: %cxx -O1 -shared -fPIC -DPLUGIN %s -Wl,--no-as-needed,--build-id %t.spy.so -o %t.so
// RUN: %cxx %s -Wl,--no-as-needed -lstdc++ %t.spy.so -o %t && %preloaded %t %t.so | FileCheck %s
// CHECK-COUNT-3: {{^}}caught
// CHECK-NEXT: {{^}}asked, asked, caught
// CHECK-NEXT: {{^}}asked, asked, caught
// CHECK-NEXT: {{^}}asked, asked, caught
// CHECK-NEXT: at the same address
#include <cstdio>
#include <dlfcn.h>
#include <unwind.h>

#if defined(SPY)
extern "C" _Unwind_Reason_Code __gxx_personality_v0(int version, _Unwind_Action actions,
                                                    _Unwind_Exception_Class kind,
                                                    _Unwind_Exception *exception,
                                                    _Unwind_Context *context) {
  std::printf("asked, ");
  void *stock = dlsym(dlopen("libstdc++.so.6", RTLD_NOW), __func__);
  return reinterpret_cast<_Unwind_Personality_Fn>(stock)(version, actions, kind, exception,
                                                         context);
}
#elif defined(PLUGIN)
extern "C" void run(void (*idle)(), void (*act)()) {
  idle();
  try {
    act();
  } catch (int) {
    std::printf("caught\n");
  }
}
#else
static void *load_and_run(const char *path, int flags) {
  void *plugin = dlopen(path, RTLD_NOW | flags);
  void *run = dlsym(plugin, "run");
  for (int i = 0; i < 3; i++)
    reinterpret_cast<void (*)(void (*)(), void (*)())>(run)([] {}, [] { throw 1; });
  dlclose(plugin);
  return run;
}

int main(int, char **argv) {
  const void *first = load_and_run(argv[1], 0);
  std::puts(load_and_run(argv[1], RTLD_DEEPBIND) == first ? "at the same address" : "elsewhere");
}
#endif
