/* Our handler stands wherever a fatal signal has its default action. Programs such as Rust's and
   Python's install their own only where they find the default, and a crash handler ends by restoring
   it, so the calls that read and set actions are wrapped. A stack overflow leaves a handler no room,
   so each thread gets a signal stack, which is hidden likewise.

   A debugger's ptrace would need none of this, but then no debugger or leak checker could attach. */
#include "unwind/tools/crash/hidden_handler.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

/* The program's own handlers may come to run on our stack, so it is generous. */
enum { GUARD_BYTES = 64 << 10, STACK_BYTES = 256 << 10, NEEDED_BYTES = 20 << 10 };

static last_words_function *_Atomic last_words;
static pthread_key_t stack_key;
static _Atomic bool has_small_stack; /* The program has given some thread one. */
static _Atomic pid_t dying_process;  /* A child of vfork shares it. */

/* ---- The next definitions. Sanitizers call these wrappers before any constructor has run. */

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */

/* What `signal` means in a program that is compiled as strict ISO C. Not every header declares it. */
sighandler_t __sysv_signal(int number, sighandler_t handler); // NOLINT(*-redundant-declaration)

/* The last three are not wrapped, but some C libraries lack them. */
/* clang-format off */
#define EACH_FUNCTION(X) \
  X(sigaction) X(signal) X(__sysv_signal) X(sigaltstack) X(pthread_create) X(raise) X(abort) \
  X(exit) X(_exit) X(_Exit) X(quick_exit) X(getcontext) X(makecontext) X(swapcontext)
/* clang-format on */
#define DECLARE(name) __typeof__(name) *next_##name;
static struct { EACH_FUNCTION(DECLARE) } next;

#define FIND(name) next.next_##name = (__typeof__(name) *)dlsym(RTLD_NEXT, #name);
static void find_next_definitions(void) {
  EACH_FUNCTION(FIND)
}

#define NEXT(name) (next.next_##name == NULL ? find_next_definitions() : (void)0, next.next_##name)

/* ---- The handler */

static void wait_for_death(void) {
  for (int seconds = 0; seconds < 10 && dying_process == getpid(); seconds++)
    syscall(SYS_nanosleep, &(struct timespec){.tv_sec = 1}, NULL);
}

/* Another thread must not get to end the process in its own way meanwhile. */
__attribute__((destructor)) static void wait_at_exit(void) {
  wait_for_death();
}

/* The signal comes again when this returns, so the core has the program's own registers. */
static void on_fatal_signal(int number, siginfo_t *info, void *context) {
  /* The alignment makes the compiler align the stack, which QEMU 7 does not do for a handler. */
  _Alignas(64) const volatile bool is_fault = signal_is_fault(number, info->si_code);
  const pid_t process = getpid();
  if (process == 1 && !is_fault) /* The default action of a container's first process is none. */
    return;
  if (atomic_exchange(&dying_process, process) == process)
    wait_for_death();
  else
    last_words(info, context);
  NEXT(sigaction)(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
  sigdelset(&((ucontext_t *)context)->uc_sigmask, number); /* It may have come in sigsuspend. */
  const long thread = syscall(SYS_gettid);
  if (!is_fault && syscall(SYS_rt_tgsigqueueinfo, process, thread, number, info) != 0)
    syscall(SYS_tgkill, process, thread, number);
}

static bool is_ours(sighandler_t handler) {
  return (uintptr_t)handler == (uintptr_t)on_fatal_signal;
}

static bool is_fatal(int number) {
  switch (number) {
  case SIGCHLD:
  case SIGCONT:
  case SIGKILL:
  case SIGSTOP:
  case SIGTSTP:
  case SIGTTIN:
  case SIGTTOU:
  case SIGURG:
  case SIGWINCH:
    return false;
  default:
    return true;
  }
}

/* Overflowing a small signal stack would turn any signal into SIGSEGV. */
static void watch_if_default(int number) {
  const int saved_errno = errno;
  struct sigaction action;
  if (last_words != NULL && is_fatal(number) && NEXT(sigaction)(number, NULL, &action) == 0 &&
      (action.sa_handler == SIG_DFL || is_ours(action.sa_handler))) {
    action =
        (struct sigaction){.sa_sigaction = on_fatal_signal, .sa_flags = SA_SIGINFO | SA_RESTART};
    action.sa_flags |= number == SIGSEGV || !has_small_stack ? SA_ONSTACK : 0;
    sigfillset(&action.sa_mask);
    NEXT(sigaction)(number, &action, NULL);
  }
  errno = saved_errno;
}

static void watch_all(void) {
  for (int number = 1; number < NSIG; number++)
    watch_if_default(number);
}

PUBLIC int sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  const bool restores_default = action != NULL && action->sa_handler == SIG_DFL;
  const int result = NEXT(sigaction)(number, action, old);
  if (result == 0 && old != NULL && is_ours(old->sa_handler))
    *old = (struct sigaction){.sa_handler = SIG_DFL};
  if (restores_default)
    watch_if_default(number);
  return result;
}

static sighandler_t after_signal(int number, sighandler_t handler, sighandler_t old) {
  if (handler == SIG_DFL)
    watch_if_default(number);
  return is_ours(old) ? SIG_DFL : old;
}

PUBLIC sighandler_t signal(int number, sighandler_t handler) {
  return after_signal(number, handler, NEXT(signal)(number, handler));
}

PUBLIC sighandler_t __sysv_signal(int number, sighandler_t handler) {
  return after_signal(number, handler, NEXT(__sysv_signal)(number, handler));
}

static void use_our_stack(void) {
  const stack_t ours = {.ss_sp = pthread_getspecific(stack_key), .ss_size = STACK_BYTES};
  syscall(SYS_sigaltstack, &ours, NULL);
}

/* The kernel refuses to change the signal stack from within it, so this steps off it for a moment. */
static bool change_to_our_stack(void) {
  ucontext_t *contexts = pthread_getspecific(stack_key);
  if (contexts == NULL || next.next_makecontext == NULL || next.next_getcontext(contexts) != 0)
    return false;
  contexts->uc_stack = (stack_t){.ss_sp = contexts + 2, .ss_size = NEEDED_BYTES};
  contexts->uc_link = contexts + 1;
  next.next_makecontext(contexts, use_our_stack, 0);
  return next.next_swapcontext(contexts + 1, contexts) == 0;
}

/* SA_RESETHAND restores the default behind our back. And a handler of the program's may be on a stack
   that has no room for a second one. */
static void prepare_to_raise(int number) {
  stack_t stack;
  struct sigaction action;
  watch_if_default(number);
  if (last_words == NULL || NEXT(sigaction)(number, NULL, &action) != 0 ||
      !is_ours(action.sa_handler) || syscall(SYS_sigaltstack, NULL, &stack) != 0 ||
      (stack.ss_flags & SS_ONSTACK) == 0 ||
      address_of(__builtin_frame_address(0)) - address_of(stack.ss_sp) >= NEEDED_BYTES)
    return;
  action.sa_flags |= SA_ONSTACK;
  if (stack.ss_sp == pthread_getspecific(stack_key) || !change_to_our_stack())
    action = (struct sigaction){.sa_handler = SIG_DFL};
  NEXT(sigaction)(number, &action, NULL);
}

PUBLIC int raise(int number) {
  prepare_to_raise(number);
  return NEXT(raise)(number);
}

/* The compiler is not told that these never return, so it jumps, and leaves no frame of ours. */
void wrapped_abort(void) __asm__("abort");
PUBLIC void wrapped_abort(void) {
  prepare_to_raise(SIGABRT);
  (void)NEXT(abort);
  /* Straight through the slot, which a backtrace that reads musl's code can follow. */
  atomic_signal_fence(memory_order_seq_cst);
  ((void (*)(void))next.next_abort)();
}

/* A terminate handler may end the process without a signal. */
#define WRAP_EXIT(name)                                                                            \
  void wrapped_##name(int status) __asm__(#name);                                                  \
  PUBLIC void wrapped_##name(int status) {                                                         \
    if (last_words != NULL)                                                                        \
      last_words(NULL, __builtin_return_address(0));                                               \
    void (*const volatile function)(int) = NEXT(name);                                             \
    function(status);                                                                              \
  }
WRAP_EXIT(exit)
WRAP_EXIT(_exit)
WRAP_EXIT(_Exit)
WRAP_EXIT(quick_exit)

/* ---- Signal stacks. These use system calls alone: a sanitizer does not know a new thread yet. */

static char *map_stack(void) {
  const int saved_errno = errno;
  const long pages = syscall(SYS_mmap, NULL, GUARD_BYTES + STACK_BYTES, PROT_NONE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1L, 0L);
  const bool is_made = pages != -1 && syscall(SYS_mprotect, pages + GUARD_BYTES, STACK_BYTES,
                                              PROT_READ | PROT_WRITE) == 0;
  errno = saved_errno;
  return is_made ? pointer_at((uint64_t)pages + GUARD_BYTES) : NULL;
}

static void use_stack_if_none(void) {
  stack_t present;
  if (pthread_getspecific(stack_key) != NULL && syscall(SYS_sigaltstack, NULL, &present) == 0 &&
      (present.ss_flags & SS_DISABLE) != 0)
    use_our_stack();
}

static void free_stack(void *stack) {
  stack_t present;
  if (syscall(SYS_sigaltstack, NULL, &present) == 0 &&
      (present.ss_sp != stack ||
       syscall(SYS_sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0))
    syscall(SYS_munmap, (char *)stack - GUARD_BYTES, GUARD_BYTES + STACK_BYTES);
}

PUBLIC int sigaltstack(const stack_t *stack, stack_t *old) {
  const bool is_small =
      stack != NULL && (stack->ss_flags & SS_DISABLE) == 0 && stack->ss_size < NEEDED_BYTES;
  const int result = NEXT(sigaltstack)(stack, old);
  if (result == 0 && is_small && !atomic_exchange(&has_small_stack, true))
    watch_all();
  if (result != 0 || last_words == NULL)
    return result;
  if (old != NULL && old->ss_sp == pthread_getspecific(stack_key))
    *old = (stack_t){.ss_flags = SS_DISABLE};
  use_stack_if_none();
  return 0;
}

/* At first it lies at the bottom of the thread's signal stack. */
struct thread_start {
  void *(*function)(void *);
  void *argument;
  stack_t stack;
};

/* The last call is a jump, which leaves no frame of ours on the thread's stack. */
static void *start_thread_with_stack(void *stack) {
  const struct thread_start *start = stack;
  pthread_setspecific(stack_key, stack);
  syscall(SYS_sigaltstack, &start->stack, NULL);
  return start->function(start->argument);
}

PUBLIC int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                          void *(*function)(void *), void *argument) {
  struct thread_start *start = last_words != NULL ? (void *)map_stack() : NULL;
  if (start == NULL)
    return NEXT(pthread_create)(thread, attributes, function, argument);
  *start = (struct thread_start){function, argument, {.ss_sp = start, .ss_size = STACK_BYTES}};
  const int error = NEXT(pthread_create)(thread, attributes, start_thread_with_stack, start);
  if (error != 0)
    free_stack(start);
  return error;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

void watch_signals(last_words_function *call) {
  if (pthread_key_create(&stack_key, free_stack) != 0)
    return;
  last_words = call;
  find_next_definitions(); /* dlsym is not for signal handlers. */
  pthread_setspecific(stack_key, map_stack());
  use_stack_if_none();
  watch_all();
}
