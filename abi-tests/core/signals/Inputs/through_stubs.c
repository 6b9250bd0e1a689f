/* Steps through calls that go by way of a PLT: to a function, to one whose address is taken too,
   to one that an IFUNC chooses, and on into the vDSO. clock_gettime would not do for that: it starts
   again if the kernel's tick comes meanwhile, and so might never end when stepped. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <time.h>

#include "require.h"
#include "single-step.h"

static long vdso_steps;

static void observe(ucontext_t *context, enum step_event event) {
  vdso_steps += context->uc_mcontext.gregs[REG_RIP] - getauxval(AT_SYSINFO_EHDR) < 8192;
  check_against_call_model(context, event);
}

int main(int argc, char **argv) {
  long (*volatile taken)(long) = labs;
  struct timespec resolution;
  single_step_begin(observe);
  for (int bound = 0; bound < 2; bound++) {
    REQUIRE(labs(-argc) == taken(argc) && strrchr(argv[0], '/') != NULL);
    REQUIRE(clock_getres(CLOCK_MONOTONIC, &resolution) == 0);
  }
  const long steps = single_step_end();
  REQUIRE(vdso_steps > 0 || getauxval(AT_SYSINFO_EHDR) == 0);
  printf("%ld steps\n", steps);
}
