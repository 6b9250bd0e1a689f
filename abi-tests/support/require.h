/* An assertion that NDEBUG leaves alone. It uses no stream, so it works before main. */
#ifndef TESTS_REQUIRE_H
#define TESTS_REQUIRE_H

#include <string.h>
#include <unistd.h>

#define REQUIRE_AT(line) REQUIRE_TEXT(line)
#define REQUIRE_TEXT(line) __FILE__ ":" #line ": failed: "
#define REQUIRE(condition)                                                                         \
  ((condition) ? (void)0 : requirement_failed(REQUIRE_AT(__LINE__) #condition "\n"))

__attribute__((noreturn)) static inline void requirement_failed(const char *message) {
  _exit(write(STDERR_FILENO, message, strlen(message)) < 0 ? 2 : 1);
}

#endif
