// Turns faults into exceptions, whose value is the signal's number.
#ifndef TESTS_THROWING_HANDLER_H
#define TESTS_THROWING_HANDLER_H

#include <signal.h>

inline void throw_on_signal(int number, int flags) {
  static char memory[1 << 17];
  const stack_t alternate = {memory, 0, sizeof memory};
  sigaltstack(&alternate, nullptr);

  struct sigaction action = {};
  action.sa_handler = [](int received) { throw received; };
  action.sa_flags = SA_NODEFER | flags;
  sigaction(number, &action, nullptr);
}

#endif
