// A signal handler may fork while its own thread is forking or registering. Both processes go on.
// RUN: %cc -O2 %s -shared-libgcc -o %t && env LD_PRELOAD=%dropin %t | FileCheck %s
// CHECK: 100 children of the handler went on
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

void __register_frame(void *table);
void __deregister_frame(void *table);

enum { FORKS = 100 };
static volatile sig_atomic_t is_child, forks, sound_children;
static unsigned empty_table;

static void arm(void) {
  setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 200 + forks}, NULL);
}

static void fork_from_handler(int number) {
  (void)number;
  const int saved_errno = errno;
  const pid_t child = fork();
  int status;
  is_child = child == 0;
  if (child > 0 && waitpid(child, &status, 0) == child && status == 0)
    sound_children++;
  if (!is_child && ++forks < FORKS)
    arm();
  errno = saved_errno;
}

static void register_often(void) {
  for (int i = 0; i < 2000; i++) {
    __register_frame(&empty_table);
    __deregister_frame(&empty_table);
  }
}

int main(void) {
  signal(SIGALRM, fork_from_handler);
  arm();
  while (forks < FORKS && !is_child) {
    register_often();
    const pid_t child = fork();
    if (child == 0)
      _exit(0);
    waitpid(child, NULL, 0);
  }
  register_often();
  if (!is_child)
    printf("%d children of the handler went on\n", sound_children);
  return 0;
}
