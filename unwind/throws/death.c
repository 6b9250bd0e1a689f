#include "unwind/throws/death.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "unwind/core/base/system.h"
#include "unwind/core/base/text.h"
#include "unwind/core/modules/module.h"
#include "unwind/libc/libc.h"
#include "unwind/throws/crash/hidden_handler.h"
#include "unwind/throws/recorded_files.h"
#include "unwind/throws/recorder.h"

#pragma weak uncoil_private_watch_signals

/* More than an overflowed stack of 8 MiB has. */
enum { DEATH_FRAMES = 1 << 20, WHAT_MILLISECONDS = 1000 };

/* ---- what(). It is the program's own code, on a heap that may be corrupt and under locks that may
   be held. So it runs in a copy of the process, which may crash or hang and has no files. */

static uint64_t word_of(uint64_t object, int64_t index) {
  return load_word(object + (uint64_t)index * sizeof(uint64_t));
}

static const char *type_name(uint64_t type) {
  return pointer_at(word_of(type, 1));
}

/* The object's std::exception, or 0. The layouts are those of the Itanium C++ ABI, 2.9.5. */
static uint64_t exception_within(uint64_t object, uint64_t type) { // NOLINT(misc-no-recursion)
  enum { IS_VIRTUAL = 1, OFFSET_SHIFT = 8 };
  if (text_equal(type_name(type), "St9exception"))
    return object;
  const char *class = type_name(word_of(word_of(type, 0), -1));
  if (text_equal(class, "N10__cxxabiv120__si_class_type_infoE") ||
      text_equal(class, "St19__iosfail_type_info"))
    return exception_within(object, word_of(type, 2));
  if (!text_equal(class, "N10__cxxabiv121__vmi_class_type_infoE"))
    return 0;
  uint64_t found = 0;
  for (int64_t i = 0; found == 0 && i < (int64_t)(word_of(type, 2) >> 32); i++) {
    const int64_t flags = (int64_t)word_of(type, 4 + 2 * i);
    uint64_t offset = (uint64_t)(flags >> OFFSET_SHIFT);
    if ((flags & IS_VIRTUAL) != 0)
      offset = load_word(word_of(object, 0) + offset);
    found = exception_within(object + offset, word_of(type, 3 + 2 * i));
  }
  return found;
}

static void copy_what(const struct thrown *thrown, struct dying_exception *out) {
  enum { WHAT_WORD = 2 }; /* After the two destructors. */
  const uint64_t base = exception_within(thrown->object, thrown->type);
  if (base == 0)
    return;
  const char *(*const what)(uint64_t) =
      (const char *(*)(uint64_t))word_of(word_of(base, 0), WHAT_WORD);
  const volatile char *text = what(base);
  for (size_t i = 0; i < WHAT_BYTES - 1 && text[i] != '\0'; i++)
    out->what[i] = text[i];
  out->has_what = true;
}

static void close_all_files(void) {
  enum { CLOSE_RANGE = 436, USUAL_LIMIT = 1024 }; /* The call has one number on every CPU. */
  if (system_call(CLOSE_RANGE, 0, UINT32_MAX, 0, 0, 0) != 0)
    for (uint64_t descriptor = 0; descriptor < USUAL_LIMIT; descriptor++)
      system_call(SYS_close, descriptor, 0, 0, 0, 0);
}

/* `out` is in shared memory. */
static void fetch_what(const struct thrown *thrown, struct dying_exception *out) {
  const int64_t child = system_call(SYS_clone, SIGCHLD, 0, 0, 0, 0);
  if (child == 0) {
    system_call(SYS_prctl, PR_SET_DUMPABLE, 0, 0, 0, 0);
    system_call(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
    recorder_stop();
    close_all_files();
    copy_what(thrown, out);
    system_call(SYS_exit_group, 0, 0, 0, 0, 0);
  }
  for (int waited = 0; child > 0 && system_call(SYS_wait4, (uint64_t)child, 0, WNOHANG, 0, 0) == 0;
       waited++) {
    if (waited == WHAT_MILLISECONDS)
      system_call(SYS_kill, (uint64_t)child, SIGKILL, 0, 0, 0);
    system_call(SYS_nanosleep, address_of(&(struct timespec){.tv_nsec = 1000000}), 0, 0, 0, 0);
  }
}

/* ---- The record */

static void add_exceptions(struct recording *recording, struct recorded_death *death) {
  for (struct flight *flight = flight_before(UINT64_MAX);
       flight != NULL && death->exception_count < DEATH_EXCEPTIONS;
       flight = flight_before(flight->tick)) {
    if (flight->is_searching)
      recorder_abandon_search(flight);
    struct dying_exception *exception = &death->exceptions[death->exception_count++];
    exception->last = flight->progress;
    exception->earlier = flight->earlier;
    exception->origin = flight_origin(flight);
    if ((exception->asked_frame = flight->asked_ip) != 0)
      record_frames(recording, &exception->asked_frame, 1);
    /* A process that is exiting still runs, and must not get a child that it never made. */
    if (flight->thrown.object != 0 && death->signal != 0)
      fetch_what(&flight->thrown, exception);
  }
}

/* Children are often ended on purpose, by SIGTERM or SIGPIPE. */
static bool is_crash(int number) {
  return number == SIGABRT || number == SIGSEGV || number == SIGBUS || number == SIGFPE ||
         number == SIGILL || number == SIGTRAP || number == SIGSYS || number == SIGQUIT;
}

static uint32_t add_death(struct recording *recording, struct recorded_death *death,
                          uint32_t frame_count) {
  bool is_new;
  return recording_add(recording,
                       (struct item_key){ITEM_DEATH,
                                         (uint32_t)(sizeof *death / sizeof(uint64_t)) + frame_count,
                                         death},
                       &is_new);
}

/* A signal stack may be too small for the work. */
static bool exit_may_be_terminate(void) {
  stack_t stack = {0};
  return flight_before(UINT64_MAX) != NULL &&
         system_call(SYS_sigaltstack, 0, address_of(&stack), 0, 0, 0) == 0 &&
         (stack.ss_flags & SS_ONSTACK) == 0;
}

/* Returns the number of frames. */
static uint32_t describe_death(struct recorded_death *death, const siginfo_t *info,
                               const void *context) {
  bool is_cut;
  death->thread = (int32_t)system_call(SYS_gettid, 0, 0, 0, 0, 0);
  system_call(SYS_prctl, PR_GET_NAME, address_of(death->thread_name), 0, 0, 0);
  if (info == NULL)
    return take_throw_stack(address_of(context), death->frames, DEATH_FRAMES, &is_cut);
  death->signal = info->si_signo;
  death->signal_code = info->si_code;
  death->sender = info->si_code == SI_USER || info->si_code == SI_TKILL ? info->si_pid : 0;
  death->fault_address = address_of(info->si_addr);
  return (uint32_t)uncoil_backtrace_from(context, (void **)death->frames, DEATH_FRAMES);
}

static void record_death(const siginfo_t *info, const void *context) {
  struct recording *recording = recorder_recording();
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
  const int64_t pages =
      place > RECORDED_DEATHS
          ? -ENOSPC
          : system_call(
                SYS_mmap, 0, sizeof(struct recorded_death) + DEATH_FRAMES * sizeof(uint64_t),
                PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, UINT64_MAX);
  if (pages < 0)
    return;
  struct recorded_death *death = pointer_at((uint64_t)pages);
  death->process = process;
  const uint32_t count = describe_death(death, info, context);
  death->is_cut = count == DEATH_FRAMES;
  record_frames(recording, death->frames, count);
  add_exceptions(recording, death);
  uint32_t reference = add_death(recording, death, count);
  if (reference == 0 && count > RECORDED_FRAMES) {
    death->is_cut = true;
    reference = add_death(recording, death, RECORDED_FRAMES);
  }
  recording->deaths[place] = reference;
  system_unmap(death, sizeof *death + DEATH_FRAMES * sizeof(uint64_t));
}

void death_watch_start(void) {
  if (uncoil_private_watch_signals != NULL && recorder_recording() != NULL &&
      recorder_recording()->program != 0 && was_loaded_with_program((uintptr_t)record_death))
    uncoil_private_watch_signals(record_death);
}
