#include "unwind/tools/cli/throws/bystander.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NO_SENDER = -1, PATIENCE_MILLISECONDS = 100 };

/* A signal that is sent to the command by name must not come here too. */
static void change_name(char *const *command) {
  static const char name[] = "idle-bystander";
  while (command[1] != NULL)
    command++;
  const char *end = strchr(*command, '\0');
  strncpy(program_invocation_name, name, (size_t)(end - program_invocation_name));
  prctl(PR_SET_NAME, name);
}

/* Linux signals a group's newest member first, so the signal is pending before the question comes. */
static void answer_questions(int socket) {
  for (int number; recv(socket, &number, sizeof number, 0) > 0;) {
    sigset_t one;
    siginfo_t info;
    sigemptyset(&one);
    sigaddset(&one, number);
    const pid_t sender =
        sigtimedwait(&one, &info, &(struct timespec){0}) == number ? info.si_pid : NO_SENDER;
    send(socket, &sender, sizeof sender, 0);
  }
}

struct bystander bystander_start(char *const *command) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
    return (struct bystander){-1, -1};
  const pid_t pid = fork();
  if (pid == 0) {
    close(ends[0]);
    change_name(command);
    answer_questions(ends[1]);
    _exit(0);
  }
  close(ends[1]);
  return (struct bystander){pid, ends[0]};
}

bool bystander_has_seen(struct bystander bystander, const siginfo_t *signal_info) {
  if (send(bystander.socket, &signal_info->si_signo, sizeof(int), MSG_NOSIGNAL) < 0)
    return false;
  /* The group may have been stopped, and only the command continued. */
  while (poll(&(struct pollfd){bystander.socket, POLLIN, 0}, 1, PATIENCE_MILLISECONDS) == 0)
    kill(bystander.pid, SIGCONT);
  pid_t sender;
  return recv(bystander.socket, &sender, sizeof sender, 0) > 0 && sender == signal_info->si_pid;
}

void bystander_stop(struct bystander bystander) {
  if (bystander.pid > 0 && kill(bystander.pid, SIGKILL) == 0)
    waitpid(bystander.pid, NULL, 0);
  close(bystander.socket);
}
