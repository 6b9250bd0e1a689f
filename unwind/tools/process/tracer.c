#include "unwind/tools/process/tracer.h"

#include <errno.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "unwind/tools/process/endless_wait.h"
#include "unwind/tools/process/procfs.h"

enum {
  MAX_ROUNDS = 64,
  SEIZE_ATTEMPTS = 8,
  /* How long a thread is given to stop. One that is merely waiting for a CPU gets longer. */
  SLEEPING_PATIENCE_MS = 250,
  RUNNING_PATIENCE_MS = 10000,
  REAPING_PERIOD_MS = 100,
  FIRST_PAUSE_NS = 10000,
  LONGEST_PAUSE_NS = 2000000,
  EVENT_STOP = 128, /* PTRACE_EVENT_STOP, which older headers lack. */
};

static int64_t now_ms(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

bool report_no_permission(uncoil_error *error) {
  struct arena scratch = {0};
  const uint8_t *scope = proc_read(&scratch, "/proc/sys/kernel/yama", "ptrace_scope").data;
  const int level = scope != NULL ? scope[0] - '0' : 0;
  arena_release(&scratch);
  if (level > 0)
    return report_error(error, EPERM, "no permission to trace it: kernel.yama.ptrace_scope is %d",
                        level);
  return report_error(error, EPERM,
                      "no permission to trace it: that takes its user or CAP_SYS_PTRACE");
}

/* Events are never consumed. A signal that a thread was taking so stays with it if we die, and the
   exit status of our own child stays for whoever waits for it. */
static bool peek_event(int id, siginfo_t *event) {
  event->si_pid = 0;
  return waitid(P_PID, (id_t)id, event, WEXITED | WSTOPPED | WNOHANG | WNOWAIT | __WALL) == 0;
}

static void mark_exited(uncoil_thread *thread) {
  thread->has_exited = true;
  thread->problem = "the thread has exited";
}

/* A thread in another mode of the CPU, such as a 32-bit one, has smaller sets. */
static bool read_register_set(const void *thread, uint32_t type, void *out, size_t size) {
  struct iovec set = {out, size};
  errno = 0;
  return ptrace(PTRACE_GETREGSET, ((const uncoil_thread *)thread)->id, (long)type, &set) == 0 &&
         set.iov_len == size;
}

static void record_stop(uncoil_thread *thread, int status) {
  const bool is_taking_signal = status >> 8 == 0;
  const bool is_our_stop = status == (SIGTRAP | EVENT_STOP << 8);
  thread->signal = is_taking_signal ? status : 0;
  const struct register_sets sets = {read_register_set, thread};
  struct failed_call call;
  if (!thread_set_registers(thread, &sets)) {
    if (errno == ESRCH)
      mark_exited(thread);
    else
      thread->problem = "the thread is not running " MACHINE_NAME " code";
  } else if (is_our_stop && read_call_failed_by_stop(&sets, &call) &&
             is_endless_wait(thread->id, &call)) {
    restart_failed_call(thread->id);
  }
}

static void await_stop(uncoil_thread *thread, int64_t asked_at) {
  for (long pause_ns = FIRST_PAUSE_NS;; pause_ns += pause_ns < LONGEST_PAUSE_NS ? pause_ns : 0) {
    siginfo_t event;
    if (!peek_event(thread->id, &event) || (event.si_pid != 0 && event.si_code != CLD_TRAPPED))
      break;
    if (event.si_pid != 0) {
      record_stop(thread, event.si_status);
      return;
    }
    /* A main thread's exit is not reported while others live. */
    const int64_t waited = now_ms(CLOCK_MONOTONIC) - asked_at;
    const struct thread_status status =
        waited > 2 ? proc_thread_status(thread->id) : (struct thread_status){0};
    if (status.has_exited)
      break;
    if (waited > (status.state == 'D' ? SLEEPING_PATIENCE_MS : RUNNING_PATIENCE_MS)) {
      thread->registers = proc_sleeping_registers(thread->id);
      thread->problem =
          status.state == 'D'
              ? "the thread is in uninterruptible sleep, so most registers are unknown"
              : "the thread did not stop";
      return;
    }
    nanosleep(&(struct timespec){.tv_nsec = pause_ns}, NULL);
  }
  mark_exited(thread);
}

/* A thread in execve takes over the main thread's id. So a refusal may have come from the id's last
   owner, and its present owner may be one that we hold already. */
static bool seize(struct tracer *tracer, uncoil_thread *thread) {
  int refusal = 0;
  struct thread_status status = {0};
  for (int attempt = 0; attempt < SEIZE_ATTEMPTS; attempt++) {
    if (ptrace(PTRACE_SEIZE, thread->id, NULL, NULL) == 0) {
      ptrace(PTRACE_INTERRUPT, thread->id, NULL, NULL);
      return true;
    }
    refusal = errno;
    status = proc_thread_status(thread->id);
    if (refusal == ESRCH || status.has_exited) {
      mark_exited(thread);
      return true;
    }
    if (status.tracer == tracer->thread_id)
      return true;
  }
  if (status.tracer != 0)
    return report_error(&tracer->error, EBUSY, "it is already being traced, by process %d",
                        proc_thread_status(status.tracer).process);
  return refusal == EPERM || refusal == EACCES
             ? report_no_permission(&tracer->error)
             : report_error(&tracer->error, refusal, "cannot trace it: %s", error_text(refusal));
}

/* Successive lists are in much the same order, so the search begins after the last match. */
static bool is_known(const struct tracer *tracer, size_t count, int id, size_t *next) {
  for (size_t tried = 0; tried < count; tried++)
    if (tracer->threads[(*next)++ % count].id == id)
      return true;
  return false;
}

static bool add_new_threads(struct tracer *tracer) {
  struct id_list list;
  if (!proc_list_threads(&tracer->arena, tracer->pid, &list))
    return errno == ENOENT || errno == ESRCH ||
           report_error(&tracer->error, errno, "cannot list its threads: %s", error_text(errno));
  const size_t known = tracer->thread_count;
  for (size_t i = 0, next = 0; i < list.count; i++) {
    if (is_known(tracer, known, list.ids[i], &next))
      continue;
    uncoil_thread *threads =
        arena_grow(&tracer->arena, tracer->threads, tracer->thread_count, sizeof *threads);
    if (threads == NULL)
      return report_error(&tracer->error, ENOMEM, "out of memory");
    tracer->threads = threads;
    threads[tracer->thread_count++] =
        (uncoil_thread){.id = list.ids[i], .name = proc_thread_name(&tracer->arena, list.ids[i])};
  }
  return true;
}

/* All are asked before any is awaited. A thread may have made another meanwhile, so this goes on
   until a list shows no new ones. */
static bool stop_threads(struct tracer *tracer) {
  for (int round = 0; round < MAX_ROUNDS; round++) {
    const size_t first = tracer->thread_count;
    if (!add_new_threads(tracer))
      return false;
    if (tracer->thread_count == first)
      break;
    size_t end = first;
    while (end < tracer->thread_count && seize(tracer, &tracer->threads[end]))
      end++;
    const int64_t asked_at = now_ms(CLOCK_MONOTONIC);
    for (size_t i = first; i < end; i++)
      if (!tracer->threads[i].has_exited)
        await_stop(&tracer->threads[i], asked_at);
    if (end < tracer->thread_count)
      return false;
  }
  return true;
}

static void *trace(void *data) {
  struct tracer *tracer = data;
  tracer->thread_id = (int)syscall(SYS_gettid);
  tracer->has_failed = !stop_threads(tracer);
  sem_post(&tracer->stopped);
  while (sem_wait(&tracer->may_resume) != 0)
    continue;
  /* Those that never stopped, or have died, are let go when this thread ends. */
  for (size_t i = 0; i < tracer->thread_count; i++)
    if (tracer->threads[i].registers.known != 0 || tracer->threads[i].is_in_kernel)
      ptrace(PTRACE_DETACH, tracer->threads[i].id, NULL, (long)tracer->threads[i].signal);
  return NULL;
}

/* A thread in execve kills the others and waits until their tracer has collected them. Meanwhile it
   holds a lock that PTRACE_SEIZE waits for, so somebody else must do the collecting. */
static void reap_dead_threads(int pid) {
  struct arena scratch = {0};
  struct id_list list;
  siginfo_t event;
  const bool is_listed = proc_list_threads(&scratch, pid, &list);
  for (size_t i = 0; is_listed && i < list.count; i++)
    if (list.ids[i] != pid && peek_event(list.ids[i], &event) && event.si_pid != 0 &&
        event.si_code != CLD_TRAPPED)
      waitid(P_PID, (id_t)list.ids[i], &event, WEXITED | WNOHANG | __WALL);
  arena_release(&scratch);
}

static void await_tracer(struct tracer *tracer) {
  for (;;) {
    const int64_t until = now_ms(CLOCK_REALTIME) + REAPING_PERIOD_MS;
    const struct timespec deadline = {until / 1000, until % 1000 * 1000000};
    if (sem_timedwait(&tracer->stopped, &deadline) == 0)
      return;
    reap_dead_threads(tracer->pid);
  }
}

bool tracer_stop(struct tracer *tracer, int pid, uncoil_error *error) {
  arena_release(&tracer->arena);
  *tracer = (struct tracer){.pid = pid};
  sem_init(&tracer->stopped, 0, 0);
  sem_init(&tracer->may_resume, 0, 0);
  /* The caller's signal handlers have no business on our thread. */
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const int refusal = pthread_create(&tracer->thread, NULL, trace, tracer);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (refusal != 0)
    return report_error(error, refusal, "cannot start a thread: %s", error_text(refusal));
  tracer->is_holding = true;
  await_tracer(tracer);
  if (!tracer->has_failed)
    return true;
  tracer_resume(tracer);
  return report_error(error, tracer->error.number, "%s", tracer->error.message);
}

void tracer_resume(struct tracer *tracer) {
  if (!tracer->is_holding)
    return;
  tracer->is_holding = false;
  sem_post(&tracer->may_resume);
  pthread_join(tracer->thread, NULL);
  /* The join returns a little before the kernel has let go of what the thread still traced. */
  while (syscall(SYS_tgkill, getpid(), tracer->thread_id, 0) == 0)
    nanosleep(&(struct timespec){.tv_nsec = FIRST_PAUSE_NS}, NULL);
  sem_destroy(&tracer->stopped);
  sem_destroy(&tracer->may_resume);
}
