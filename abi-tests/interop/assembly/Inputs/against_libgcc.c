/* usage: against_libgcc LIBGCC_S sample|all

   Single-steps each workload, and after every instruction takes a backtrace with both unwinders.
   - If libgcc's is whole, that is, it reaches the workload's caller, ours must have the same frames,
     with the same addresses, CFAs and callee-saved registers. So must our array backtrace.
   - If not, a table is wrong or missing. Ours must survive, and agree as far as both go. */
#include <dlfcn.h>
#include <setjmp.h>
#include <stdio.h>
#include <uncoil.h>
#include <unwind.h>

#include "real_code.h"
#include "require.h"
#include "single-step.h"

enum { DEEPEST = 64, SAVED_COUNT = 6, MOST_REPORTED = 5 };

struct unwinder_calls {
  __typeof__(_Unwind_Backtrace) *backtrace;
  __typeof__(_Unwind_GetIP) *get_ip;
  __typeof__(_Unwind_GetCFA) *get_cfa;
  __typeof__(_Unwind_GetGR) *get_register;
};

/* From the interrupted frame outwards. */
struct compared_trace {
  const struct unwinder_calls *unwinder;
  uint64_t interrupted_at;
  int count;
  struct {
    uint64_t ip, cfa, saved[SAVED_COUNT];
  } frames[DEEPEST];
};

static const struct unwinder_calls ours = {_Unwind_Backtrace, _Unwind_GetIP, _Unwind_GetCFA,
                                           _Unwind_GetGR};
static struct unwinder_calls libgcc;
static uint64_t workload_caller;
static struct { long whole, only_ours_whole, libgcc_crashes; } tally;
static long differences;

static sigjmp_buf before_libgcc;
static volatile sig_atomic_t is_in_libgcc;

static void on_crash(int number) {
  if (is_in_libgcc)
    siglongjmp(before_libgcc, 1);
  signal(number, SIG_DFL);
  raise(number);
}

static _Unwind_Reason_Code collect(struct _Unwind_Context *context, void *data) {
  static const int saved[SAVED_COUNT] = {UNCOIL_RBX, UNCOIL_RBP, UNCOIL_R12,
                                         UNCOIL_R13, UNCOIL_R14, UNCOIL_R15};
  struct compared_trace *trace = data;
  const uint64_t ip = trace->unwinder->get_ip(context);
  if (ip == 0 || (trace->count == 0 && ip != trace->interrupted_at))
    return _URC_NO_REASON;
  trace->frames[trace->count].ip = ip;
  trace->frames[trace->count].cfa = trace->unwinder->get_cfa(context);
  for (int i = 0; i < SAVED_COUNT; i++)
    trace->frames[trace->count].saved[i] = trace->unwinder->get_register(context, saved[i]);
  return ++trace->count < DEEPEST ? _URC_NO_REASON : _URC_NORMAL_STOP;
}

static void take(struct compared_trace *trace, const struct unwinder_calls *unwinder, uint64_t ip) {
  trace->unwinder = unwinder;
  trace->interrupted_at = ip;
  trace->count = 0;
  unwinder->backtrace(collect, trace);
}

static bool is_whole(const struct compared_trace *trace) {
  for (int i = 0; i < trace->count; i++)
    if (trace->frames[i].ip == workload_caller)
      return true;
  return false;
}

static void print_trace(const char *title, const struct compared_trace *trace) {
  for (int i = 0; i < trace->count; i++) {
    Dl_info place = {.dli_fname = "?"};
    dladdr((void *)trace->frames[i].ip, &place);
    dprintf(STDERR_FILENO, "%s: %s+0x%lx cfa %lx:", title, place.dli_fname,
            trace->frames[i].ip - (uint64_t)place.dli_fbase, trace->frames[i].cfa);
    for (int j = 0; j < SAVED_COUNT; j++)
      dprintf(STDERR_FILENO, " %lx%s", trace->frames[i].saved[j], j + 1 < SAVED_COUNT ? "" : "\n");
  }
}

static bool array_agrees(const ucontext_t *context, const struct compared_trace *expected) {
  void *addresses[DEEPEST];
  const int count = uncoil_backtrace_from(context, addresses, DEEPEST);
  for (int i = 0; i < count; i++)
    if (i == expected->count || (uint64_t)addresses[i] != expected->frames[i].ip)
      return false;
  return count == expected->count;
}

static bool agrees(const ucontext_t *context, const struct compared_trace *found,
                   const struct compared_trace *expected) {
  if (is_whole(expected))
    return found->count == expected->count && array_agrees(context, expected) &&
           memcmp(found->frames, expected->frames, found->count * sizeof *found->frames) == 0;
  for (int i = 0; i < found->count && i < expected->count; i++)
    if (found->frames[i].ip != expected->frames[i].ip)
      return false;
  return found->count > 0;
}

static void compare(ucontext_t *context, enum step_event event) {
  (void)event;
  static struct compared_trace expected, found;
  const uint64_t ip = context->uc_mcontext.gregs[REG_RIP];
  is_in_libgcc = true;
  if (sigsetjmp(before_libgcc, 0) == 0)
    take(&expected, &libgcc, ip);
  else
    tally.libgcc_crashes++;
  is_in_libgcc = false;
  take(&found, &ours, ip);
  tally.whole += is_whole(&expected);
  tally.only_ours_whole += is_whole(&found) && !is_whole(&expected);
  if (!agrees(context, &found, &expected) && differences++ < MOST_REPORTED) {
    print_trace("libgcc", &expected);
    print_trace("uncoil", &found);
  }
}

__attribute__((noinline)) static long step_through(const struct real_workload *workload,
                                                   bool in_full) {
  workload_caller = (uint64_t)__builtin_return_address(0);
  workload->run(in_full); /* The libraries set themselves up, which is long and all in C. */
  single_step_begin(compare);
  workload->run(in_full);
  return single_step_end();
}

int main(int argc, char **argv) {
  REQUIRE(argc == 3 && uncoil_is_active());
  void *library = dlopen(argv[1], RTLD_NOW | RTLD_DEEPBIND);
  REQUIRE(library != NULL && dlsym(library, "uncoil_is_active") == NULL);
  libgcc =
      (struct unwinder_calls){dlsym(library, "_Unwind_Backtrace"), dlsym(library, "_Unwind_GetIP"),
                              dlsym(library, "_Unwind_GetCFA"), dlsym(library, "_Unwind_GetGR")};
  const struct sigaction action = {.sa_handler = on_crash, .sa_flags = SA_NODEFER | SA_ONSTACK};
  REQUIRE(sigaction(SIGSEGV, &action, NULL) == 0 && sigaction(SIGBUS, &action, NULL) == 0);

  for (const struct real_workload *workload = real_workloads; workload->name != NULL; workload++) {
    memset(&tally, 0, sizeof tally);
    const long before = differences, steps = step_through(workload, strcmp(argv[2], "all") == 0);
    dprintf(STDOUT_FILENO,
            "%s: %ld steps, %ld whole, %ld whole for uncoil alone, %ld crashes of libgcc, "
            "%ld differences\n",
            workload->name, steps, tally.whole, tally.only_ours_whole, tally.libgcc_crashes,
            differences - before);
  }
  return differences != 0;
}
