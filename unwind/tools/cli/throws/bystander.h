/* A signal to the process group has reached the program already; one to the command alone must be
   passed on. Linux describes both alike, so an idle process in the group is asked if it got it too. */
#pragma once

#include <signal.h>
#include <stdbool.h>

struct bystander {
  pid_t pid; /* Negative if it could not be started. It then sees nothing. */
  int socket;
};

/* All signals must be blocked. `command` is the end of main's arguments. */
struct bystander bystander_start(char *const *command);

/* To be asked once for each signal that is taken. */
bool bystander_has_seen(struct bystander bystander, const siginfo_t *signal_info);

void bystander_stop(struct bystander bystander);
