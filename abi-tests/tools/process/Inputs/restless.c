/* Processes that are awkward to stop. The argument says which. */
#include <link.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <time.h>

#include "park.h"

static void start(void *(*function)(void *)) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, function, NULL) != 0 || pthread_detach(thread) != 0)
    _exit(1);
}

static void *sleep_on(void *unused) {
  while (pause())
    continue;
  return unused;
}

static void *outlive_main(void *unused) {
  park();
  return unused;
}

/* Each thread makes its successor and exits. */
static void *relay(void *unused) {
  start(relay);
  return unused;
}

static volatile sig_atomic_t received;
static atomic_bool should_report;

static void count_signal(int number) {
  (void)number;
  received++;
}

/* A signal that a thread sends to itself arrives before raise returns, unless a tracer drops it. */
static void *signal_self(void *unused) {
  signal(SIGUSR1, count_signal);
  int sent = 0;
  for (; !should_report; sent++)
    raise(SIGUSR1);
  printf("lost %d\n", sent - received);
  fflush(stdout);
  return unused;
}

/* The parent of a vfork sleeps uninterruptibly until its child exits. */
static FRAME void wait_in_vfork(void) {
  if (vfork() == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    char byte;
    _exit(write(STDOUT_FILENO, "ready\n", 6) != 6 || read(STDIN_FILENO, &byte, 1) != 1);
  }
  park();
}

static void park_in_handler(int number) {
  (void)number;
  park();
}

static char *program;

static void *exec_again(void *unused) {
  execl(program, program, "exec-again", NULL);
  return unused;
}

int main(int argc, char **argv) {
  const char *mode = argc == 2 ? argv[1] : "";
  program = argv[0];
  if (strcmp(mode, "main-exits") == 0) {
    start(outlive_main);
    pthread_exit(NULL);
  } else if (strcmp(mode, "churn") == 0) {
    start(relay);
  } else if (strcmp(mode, "signals") == 0) {
    start(signal_self);
    puts("ready");
    fflush(stdout);
    getchar();
    should_report = true;
    sleep_on(NULL);
  } else if (strcmp(mode, "vfork") == 0) {
    wait_in_vfork();
  } else if (strcmp(mode, "private") == 0) {
    prctl(PR_SET_DUMPABLE, 0);
  } else if (strcmp(mode, "traced") == 0) {
    ptrace(PTRACE_TRACEME, 0, NULL, NULL);
  } else if (strncmp(mode, "exec", 4) == 0) {
    if (strcmp(mode, "exec") == 0 && write(STDOUT_FILENO, "ready\n", 6) != 6)
      return 1;
    for (int i = 0; i < 8; i++)
      start(sleep_on);
    start(exec_again);
    sleep_on(NULL);
  } else if (strcmp(mode, "vdso") == 0) {
    signal(SIGSEGV, park_in_handler);
    time((time_t *)8);
  } else if (strcmp(mode, "circular-list") == 0) {
    _r_debug.r_map->l_next = _r_debug.r_map;
  } else if (strcmp(mode, "odd-name") == 0) {
    prctl(PR_SET_NAME, "a\"\\\n\033\xff\xc3\xa9\xc2\x9b\x7f");
  }
  park();
}
