/* Puts the calling thread, and the threads that it starts later, under a seccomp filter:
 *
 *   ENTER_SANDBOX(SANDBOX_KILL, ALLOW_CALL(write), ON_CALL(mmap, SANDBOX_REFUSE));
 *
 * The first rule that matches a system call decides. The first argument decides for all others. */
#ifndef TESTS_SANDBOX_H
#define TESTS_SANDBOX_H

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "require.h"

#define SANDBOX_ALLOW SECCOMP_RET_ALLOW
#define SANDBOX_KILL SECCOMP_RET_KILL_PROCESS
#define SANDBOX_TRAP SECCOMP_RET_TRAP /* Raises SIGSYS. */
#define SANDBOX_REFUSE (SECCOMP_RET_ERRNO | EPERM)

#define ALLOW_CALL(name) SANDBOX_ON(SYS_##name, SANDBOX_ALLOW)
#define ON_CALL(name, action) SANDBOX_ON(SYS_##name, action)
/* Matches only if the low 32 bits of the call's argument `index`, counted from 0, are `value`. */
#define ON_CALL_WITH(name, index, value, action)                                                   \
  SANDBOX_LOAD(nr), SANDBOX_SKIP_UNLESS(SYS_##name, 3), SANDBOX_LOAD(args[index]),                 \
      SANDBOX_SKIP_UNLESS(value, 1), SANDBOX_ANSWER(action)

#define ENTER_SANDBOX(otherwise, ...)                                                              \
  do {                                                                                             \
    struct sock_filter sandbox_rules[] = {__VA_ARGS__, SANDBOX_ANSWER(otherwise)};                 \
    const struct sock_fprog sandbox = {sizeof sandbox_rules / sizeof *sandbox_rules,               \
                                       sandbox_rules};                                             \
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1UL, 0UL, 0UL, 0UL) == 0);                                  \
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &sandbox) == 0);                            \
  } while (0)

#define SANDBOX_ON(number, action)                                                                 \
  SANDBOX_LOAD(nr), SANDBOX_SKIP_UNLESS(number, 1), SANDBOX_ANSWER(action)
#define SANDBOX_LOAD(field) BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field))
#define SANDBOX_SKIP_UNLESS(value, count)                                                          \
  BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)(value), 0, count)
#define SANDBOX_ANSWER(action) BPF_STMT(BPF_RET | BPF_K, (uint32_t)(action))

#endif
