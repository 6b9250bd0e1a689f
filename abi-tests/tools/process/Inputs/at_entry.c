/* usage: at_entry PROGRAM SHELL_COMMAND
   Runs the command with $PID a process of the program that is stopped at its first instruction. */
#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv) {
  assert(argc == 3);
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PTRACER, getppid(), 0, 0, 0);
    ptrace(PTRACE_TRACEME, 0, NULL, NULL);
    return execl(argv[1], argv[1], NULL);
  }
  int status;
  assert(waitpid(child, &status, 0) == child && WIFSTOPPED(status));
  assert(ptrace(PTRACE_DETACH, child, NULL, (long)SIGSTOP) == 0);
  assert(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
  char pid[16];
  snprintf(pid, sizeof pid, "%d", child);
  setenv("PID", pid, 1);
  status = system(argv[2]);
  kill(child, SIGKILL);
  return status != 0;
}
