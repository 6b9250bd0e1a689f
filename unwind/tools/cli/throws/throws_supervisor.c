/* Stands between a program and whoever started it, and tries not to be noticed by either. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "unwind/tools/cli/commands.h"
#include "unwind/tools/cli/run/launch.h"
#include "unwind/tools/cli/throws/bystander.h"
#include "unwind/tools/cli/throws/throws_supervisor.h"

static bool is_job_control_stop(int number) {
  return number == SIGTSTP || number == SIGTTIN || number == SIGTTOU;
}

/* A program that has made its own group, as `timeout` does, would have kept one that we lead. */
static bool must_pass_on(const siginfo_t *info, pid_t child, struct bystander bystander) {
  const bool is_for_group = bystander_has_seen(bystander, info);
  if (info->si_code <= 0 && info->si_pid == child)
    return false;
  return !is_for_group || (getpgrp() == getpid() && getpgid(child) != getpid());
}

static void take_default_action(int number) {
  sigset_t one, before;
  sigemptyset(&one);
  sigaddset(&one, number);
  signal(number, SIG_DFL);
  raise(number); /* While it is blocked, so that one that is pending does not stop us twice. */
  sigprocmask(SIG_UNBLOCK, &one, &before);
  sigprocmask(SIG_SETMASK, &before, NULL);
}

static uint64_t nanoseconds_in(struct timeval time) {
  return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

static void await_end(pid_t child, struct bystander bystander, const sigset_t *all,
                      struct supervised_run *run) {
  for (;;) {
    siginfo_t info;
    struct rusage usage;
    const int number = sigwaitinfo(all, &info);
    if (number > 0 && number != SIGCHLD && must_pass_on(&info, child, bystander)) {
      if (info.si_code == SI_QUEUE)
        sigqueue(child, number, info.si_value);
      else
        kill(child, number);
    }
    if (wait4(child, &run->status, WNOHANG | WUNTRACED, &usage) != child)
      continue;
    if (!WIFSTOPPED(run->status)) {
      run->cpu_nanoseconds = nanoseconds_in(usage.ru_utime) + nanoseconds_in(usage.ru_stime);
      return;
    }
    if (is_job_control_stop(WSTOPSIG(run->status)))
      take_default_action(WSTOPSIG(run->status));
  }
}

/* So that the other end of a pipe sees it close when the program closes it. */
static void release_streams(void) {
  const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
  for (int stream = STDIN_FILENO; nothing >= 0 && stream <= STDOUT_FILENO; stream++)
    if (fcntl(stream, F_GETFD) == 0) /* Not one that we opened ourselves. */
      dup2(nothing, stream);
}

bool throws_supervise(char *const *command, struct recording *recording, struct listener *listener,
                      struct supervised_run *run) {
  sigset_t all, inherited;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, &inherited);
  void (*const on_child)(int) = signal(SIGCHLD, SIG_DFL);
  recording->has_listener = 1;
  const pid_t parent = getpid(), child = fork();
  if (child == 0) {
    /* SIGKILL cannot be passed on. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() != parent)
      raise(SIGKILL);
    recording->program = (uint32_t)getpid();
    signal(SIGCHLD, on_child);
    sigprocmask(SIG_SETMASK, &inherited, NULL);
    _exit(launch_execute(command));
  }
  if (child < 0) {
    complain("cannot start %s: %s", command[0], strerror(errno));
    return false;
  }
  release_streams();
  const struct bystander bystander = bystander_start(command);
  listener_start(listener, recording);
  await_end(child, bystander, &all, run);
  bystander_stop(bystander);
  listener_stop(listener);
  /* What was meant for the program must not cut the report short, but a new Ctrl-C may. */
  while (sigtimedwait(&all, NULL, &(struct timespec){0}) > 0)
    continue;
  sigdelset(&all, SIGINT);
  sigprocmask(SIG_SETMASK, &all, NULL);
  return true;
}

int throws_end_as(int status) {
  if (WIFEXITED(status))
    return WEXITSTATUS(status);
  prctl(PR_SET_DUMPABLE, 0); /* A core of ours would replace the program's. */
  take_default_action(WTERMSIG(status));
  return 128 + WTERMSIG(status);
}
