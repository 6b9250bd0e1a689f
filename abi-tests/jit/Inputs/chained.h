/* A trampoline whose frame only its saved context describes. For C and C++. */
#ifndef TESTS_CHAINED_H
#define TESTS_CHAINED_H

#include <stddef.h>

#include "generated.h"

struct context {
  uint64_t rbx, rbp, rsp, rip; /* The caller's. */
  uint64_t key;                /* The trampoline's %rsp. */
  const char *name;
  void (*callee)(void);
  struct context *previous;
};

/* Two roots of one chain. */
static __thread struct context *newest_context;
static struct vm {
  uint64_t other;
  struct context *newest;
} vm;

enum { CHAINED_BYTES = 64 };

/* It takes a name, a callee, and the function to call with its context. */
static inline uint8_t *write_chained(uint8_t *code) {
  struct assembler a = {code, 0};
  EMIT(&a, "\x48\x8d\x44\x24\x08\x48\x8b\x0c\x24");     /* lea 8(%rsp), %rax; mov (%rsp), %rcx */
  EMIT(&a, "\x6a\x00\x56\x57\x6a\x00\x51\x50\x55\x53"); /* The context, last member first. */
  EMIT(&a, "\x48\x89\xe3\x31\xed\x48\x83\xe4\xc0");     /* mov %rsp, %rbx; clear %rbp; align */
  EMIT(&a, "\x48\x89\x63\x20\x48\x89\xdf\xff\xd2"); /* Set the key; call *%rdx with the context. */
  EMIT(&a, "\x48\x89\xdc\x5b\x5d\x48\x83\xc4\x30\xc3"); /* mov %rbx, %rsp; restore; ret */
  return code;
}

static inline void link_and_call(struct context *context) {
  context->previous = newest_context;
  newest_context = vm.newest = context;
  context->callee();
  newest_context = vm.newest = context->previous;
}

static __attribute__((noinline, unused)) void enter_chained(uint8_t *code, const char *name,
                                                            void (*callee)(void)) {
  ((void (*)(const char *, void (*)(void), void (*)(struct context *)))code)(name, callee,
                                                                             link_and_call);
  __asm__ volatile("");
}

static inline uncoil_context_chain thread_local_chain(void) {
  static const uncoil_saved_register saved[] = {{UNCOIL_RBX, offsetof(struct context, rbx)},
                                                {UNCOIL_RBP, offsetof(struct context, rbp)},
                                                {UNCOIL_RSP, offsetof(struct context, rsp)},
                                                {UNCOIL_RIP, offsetof(struct context, rip)}};
  const uncoil_context_chain chain = {.size = sizeof chain,
                                      .root = UNCOIL_ROOT_THREAD_LOCAL,
                                      .variable = &newest_context,
                                      .previous = offsetof(struct context, previous),
                                      .key = offsetof(struct context, key),
                                      .key_register = UNCOIL_RSP,
                                      .saved = saved,
                                      .saved_count = 4,
                                      .to_name = {1, {offsetof(struct context, name)}}};
  return chain;
}

#endif
