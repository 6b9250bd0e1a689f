/* A crash handler that prints a named stack, even when the crash is a stack overflow or happens
   inside malloc. Link it into a program, and it installs itself. */
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include <uncoil/inspect.h>

enum { MAX_FRAMES = 64 };

static uncoil_process *self;

static void print_line(const char *text) {
  const struct iovec parts[] = {{(void *)text, strlen(text)}, {"\n", 1}};
  while (writev(STDERR_FILENO, parts, 2) < 0 && errno == EINTR)
    continue;
}

static void print_stack(const void *ucontext) {
  uncoil_process_refresh(self, NULL); /* Libraries may have come and gone. */
  uncoil_cursor cursor;
  uncoil_status status = uncoil_cursor_init_signal(&cursor, ucontext);
  for (int count = 0; status == UNCOIL_OK && count < MAX_FRAMES; count++) {
    const bool is_return_address = !uncoil_cursor_registers(&cursor)->interrupted;
    const uncoil_location *location =
        uncoil_process_locate(self, uncoil_cursor_address(&cursor), is_return_address);
    char line[1024];
    uncoil_format_location(location, line, sizeof line);
    print_line(line);
    status = uncoil_cursor_step(&cursor);
  }
  print_line(status == UNCOIL_OK ? "..." : uncoil_status_text(status));
}

static void on_crash(int number, siginfo_t *info, void *ucontext) {
  (void)info;
  /* A handle is for one thread at a time, so any other that crashes waits here for the end. */
  static atomic_flag is_reporting = ATOMIC_FLAG_INIT;
  while (atomic_flag_test_and_set(&is_reporting))
    pause();
  print_line("The program has crashed:");
  print_stack(ucontext);
  /* Die of the same signal on return, for the exit status and the core file. */
  signal(number, SIG_DFL);
  raise(number);
}

__attribute__((constructor)) static void install_crash_handler(void) {
  self = uncoil_process_open_self(NULL, NULL); /* The one call that is not signal-safe. */
  if (self == NULL)
    return;
  /* Each further thread needs a stack of its own like this to report an overflow. */
  static char stack[64 * 1024];
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);

  struct sigaction action = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  sigfillset(&action.sa_mask);
  const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT};
  for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
    sigaction(crashes[i], &action, NULL);
}
