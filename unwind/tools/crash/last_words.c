/* Chooses the deaths that are worth a report, and puts them in the recording. */
#include <errno.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "unwind/throws/death.h"
#include "unwind/tools/crash/hidden_handler.h"
#include "unwind/tools/crash/what.h"

enum { DEATH_BYTES = sizeof(struct recorded_death) + DEATH_FRAMES * sizeof(uint64_t) };

static const struct death_services *_Atomic recorder;

/* Children are often ended on purpose, by SIGTERM or SIGPIPE. */
static bool is_crash(int number) {
  return number == SIGABRT || number == SIGSEGV || number == SIGBUS || number == SIGFPE ||
         number == SIGILL || number == SIGTRAP || number == SIGSYS || number == SIGQUIT;
}

/* A signal stack may be too small for the work. */
static bool exit_may_be_terminate(void) {
  stack_t stack = {0};
  return recorder->has_exception() &&
         system_call(SYS_sigaltstack, 0, address_of(&stack), 0, 0, 0) == 0 &&
         (stack.ss_flags & SS_ONSTACK) == 0;
}

static uint32_t add_death(struct recorded_death *death, uint32_t frame_count) {
  const uint32_t word_count = (uint32_t)(sizeof *death / sizeof(uint64_t)) + frame_count;
  return recorder->add(*recorder->recording, (struct item_key){ITEM_DEATH, word_count, death},
                       &(bool){false});
}

/* Returns a reference, or 0 if there is no room. */
static uint32_t describe_death(struct recorded_death *death, const siginfo_t *info,
                               const void *context) {
  death->thread = (int32_t)system_call(SYS_gettid, 0, 0, 0, 0, 0);
  system_call(SYS_prctl, PR_GET_NAME, address_of(death->thread_name), 0, 0, 0);
  if (info != NULL) {
    death->signal = info->si_signo;
    death->signal_code = info->si_code;
    death->sender = info->si_code == SI_USER || info->si_code == SI_TKILL ? info->si_pid : 0;
    death->fault_address = address_of(info->si_addr);
  }
  const uint32_t count = recorder->describe(death, context);
  /* A process that is exiting still runs, and must not get a child that it never made. */
  for (uint32_t i = 0; info != NULL && i < death->exception_count; i++)
    if (death->exceptions[i].object != 0)
      fetch_what(&death->exceptions[i], recorder->recording);
  death->is_cut = count == DEATH_FRAMES;
  const uint32_t reference = add_death(death, count);
  death->is_cut = true;
  return reference == 0 && count > RECORDED_FRAMES ? add_death(death, RECORDED_FRAMES) : reference;
}

static void record_death(const siginfo_t *info, const void *context) {
  struct recording *recording = *recorder->recording;
  if (recording == NULL || (info == NULL && !exit_may_be_terminate()))
    return;
  const int32_t process = (int32_t)system_call(SYS_getpid, 0, 0, 0, 0, 0);
  const bool is_program = (uint32_t)process == recording->program;
  if (!is_program && (info == NULL || !is_crash(info->si_signo)))
    return;
  /* An emulator dies too, just after the program that it runs. */
  const struct recorded_item *earlier = recording_at(recording, recording->deaths[0]);
  if (is_program && recording->deaths[0] != 0 &&
      ((const struct recorded_death *)earlier->key)->signal != 0)
    return;
  const uint32_t place = is_program ? 0 : ++recording->death_count;
  const int64_t pages = place > RECORDED_DEATHS
                            ? -ENOSPC
                            : system_call(SYS_mmap, 0, DEATH_BYTES, PROT_READ | PROT_WRITE,
                                          MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, UINT64_MAX);
  if (pages < 0)
    return;
  struct recorded_death *death = pointer_at((uint64_t)pages);
  death->process = process;
  recording->deaths[place] = describe_death(death, info, context);
  system_call(SYS_munmap, (uint64_t)pages, DEATH_BYTES, 0, 0, 0);
}

PUBLIC void uncoil_private_watch_deaths(const struct death_services *services) {
  if (atomic_exchange(&recorder, services) == NULL)
    watch_signals(record_death);
}
