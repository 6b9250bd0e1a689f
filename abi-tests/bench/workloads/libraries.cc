// The throw of throw-10-dtors, with each frame in another of the libraries that host.c loaded.
#include <dlfcn.h>

#include "chain.h"
#include "hop.h"

static double throw_across_libraries() {
  constexpr int kDepth = 10;
  auto *const *libraries = static_cast<void *const *>(dlsym(RTLD_DEFAULT, "host_libraries"));
  require(libraries && libraries[kDepth - 1], "a host with ten libraries");
  Hop route[kDepth + 1];
  for (int i = 0; i < kDepth; i++)
    route[i].call = reinterpret_cast<decltype(Hop::call)>(dlsym(libraries[i], "hop"));
  route[kDepth].call = [](const Hop *, long *) { throw 42; };
  return time_op([&] { expect_throw(kDepth, [&] { route[0].call(route + 1, &destroyed); }); });
}

static const Workload workload("throw-plugins", throw_across_libraries);
