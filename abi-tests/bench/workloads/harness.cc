// Runs one workload and prints its figure.
#include "harness.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "fiber.h"

Options options;
static const Workload *workloads;

Workload::Workload(const char *workload_name, double (*function)())
    : name(workload_name), measure(function), next(workloads) {
  workloads = this;
}

void fail(const char *what) {
  std::fprintf(stderr, "wrong result: %s\n", what);
  std::exit(1);
}

double on_chosen_stack(double (*measure)()) {
  return options.on_fibers ? Fiber().call(measure) : measure();
}

static int usage() {
  std::fputs("usage: WORKLOAD [--size=N] [--operations=N] [--fibers] [--apart]\n", stderr);
  for (const Workload *workload = workloads; workload; workload = workload->next)
    std::fprintf(stderr, "%s\n", workload->name);
  return 2;
}

static bool read_number(const char *argument, const char *prefix, long *number) {
  if (std::strncmp(argument, prefix, std::strlen(prefix)) != 0)
    return false;
  *number = std::strtol(argument + std::strlen(prefix), nullptr, 10);
  return *number > 0;
}

// Visible, because host.c calls it where the workloads are a plugin.
__attribute__((visibility("default"))) int main(int argc, char **argv) {
  for (int i = 2; i < argc; i++) {
    if (std::strcmp(argv[i], "--fibers") == 0)
      options.on_fibers = true;
    else if (std::strcmp(argv[i], "--apart") == 0)
      options.apart = true;
    else if (!read_number(argv[i], "--size=", &options.size) &&
             !read_number(argv[i], "--operations=", &options.operations))
      return usage();
  }
  for (const Workload *workload = workloads; workload && argc > 1; workload = workload->next) {
    if (std::strcmp(workload->name, argv[1]) == 0) {
      std::printf("%.2f\n", on_chosen_stack(workload->measure));
      return 0;
    }
  }
  return usage();
}
