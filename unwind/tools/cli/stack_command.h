/* What `uncoil stack` gathers while a process is stopped, and prints once it runs again. */
#pragma once

#include "uncoil/inspect.h"
#include "unwind/tools/elf/arena.h"

struct stack_frame {
  uncoil_location location;
  const char *demangled; /* The function as it is shown, or null. */
  uint64_t sp, cfa;
  uncoil_found_by found_by;
  bool is_interrupted;
};

struct thread_stack {
  const uncoil_thread *thread;
  struct stack_frame *frames;
  size_t frame_count;
  const char *cut_short; /* Why the frames do not reach the end of the stack, or null. */
};

struct stack_report {
  struct arena arena;
  uncoil_process *process;
  struct thread_stack *stacks;
  size_t stack_count;
};

void stack_print_text(const struct stack_report *report);
void stack_print_json(const struct stack_report *report);

/* Writes to stderr all that kept the report from being whole. Returns whether anything did. */
bool stack_print_problems(const struct stack_report *report);
