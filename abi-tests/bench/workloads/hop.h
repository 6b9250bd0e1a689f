// The one function of the libraries that fill a process.
#pragma once

// Calls rest[0].call(rest + 1, counter), and adds one to the counter on the way out.
struct Hop {
  void (*call)(const Hop *rest, long *counter);
};
