/* What `uncoil stack` gathers while a process is stopped, and prints once it runs again. */
#pragma once

#include "unwind/include/uncoil/inspect.h"
#include "unwind/tools/elf/arena.h"

/* A place in the source. What is unknown is null or 0. */
struct stack_place {
  const char *symbol, *demangled, *file;
  uint32_t line, column;
};

struct stack_frame {
  uncoil_location location;
  const char *demangled; /* The function as it is shown, or null. */
  struct stack_place place;
  struct stack_place *inlined; /* The functions that were inlined into this one, innermost first. */
  size_t inlined_count;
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
  uncoil_process *process;
  size_t max_frames;
  bool has_lines, has_cfas, has_raw_names, is_unfolded;

  struct arena arena;
  struct thread_stack *stacks;
  size_t stack_count;
  const char *problems; /* Lines, or null. */
};

/* Stops the process, walks its threads, and resumes it. */
bool stack_take(struct stack_report *report, uncoil_error *error);

/* Gives the frames their names, and if `has_lines` their places. Then gathers the problems. */
void stack_add_names(struct stack_report *report);

void stack_print_text(const struct stack_report *report);
void stack_print_json(const struct stack_report *report);

/* Writes to stderr all that kept the report from being whole. Returns whether anything did. */
bool stack_print_problems(const struct stack_report *report);
