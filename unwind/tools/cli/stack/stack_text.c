/* `uncoil stack` for people. */
#include <stdio.h>
#include <stdlib.h>

#include "unwind/tools/cli/commands.h"
#include "unwind/tools/cli/stack/folds.h"
#include "unwind/tools/cli/stack/signal_name.h"
#include "unwind/tools/cli/stack/stack_report.h"

static const char *remark_on(uncoil_found_by found_by) {
  switch (found_by) {
  case UNCOIL_FOUND_BY_SIGNAL_CONTEXT:
    return " [interrupted by a signal]";
  case UNCOIL_FOUND_BY_FRAME_POINTER:
    return " [guessed from the frame pointer]";
  case UNCOIL_FOUND_BY_CODE:
    return " [guessed from the code]";
  case UNCOIL_FOUND_BY_STACK_TOP:
    return " [guessed from the top of the stack]";
  default:
    return "";
  }
}

static void print_place(const struct stack_place *place) {
  if (place->file != NULL)
    print_safely(stdout, " at %s", place->file);
  if (place->file != NULL && place->line != 0)
    printf(":%u", place->line);
}

/* An inlined call has no frame, so it shares the number and the address of the one that holds it. */
static void print_inlined(const struct stack_frame *frame, size_t number) {
  for (size_t i = 0; i < frame->inlined_count; i++) {
    const struct stack_place *place = &frame->inlined[i];
    print_safely(stdout, "#%-3zu 0x%016lx %s", number, frame->location.address,
                 place->demangled != NULL ? place->demangled : "??");
    print_place(place);
    puts(" [inlined]");
  }
}

static void print_frame(const struct stack_frame *frame, size_t number) {
  print_inlined(frame, number);
  uncoil_location location = frame->location;
  location.function = frame->demangled;
  char line[1024];
  const size_t length = uncoil_format_location(&location, line, sizeof line);
  char *long_line = length < sizeof line ? NULL : malloc(length + 1);
  if (long_line != NULL)
    uncoil_format_location(&location, long_line, length + 1);
  print_safely(stdout, "#%-3zu %s", number, long_line != NULL ? long_line : line);
  print_place(&frame->place);
  puts(remark_on(frame->found_by));
  free(long_line);
}

/* An interpreter's frames share an address, and differ in the names that its provider gives them. */
static uint64_t likeness_of(const struct stack_frame *frame) {
  uint64_t hash = frame->location.address;
  const char *name = frame->location.is_registered ? frame->location.function : NULL;
  for (; name != NULL && *name != '\0'; name++)
    hash = (hash ^ (uint8_t)*name) * UINT64_C(0x100000001b3);
  return hash;
}

static void print_frames(const struct thread_stack *stack, bool folds_recursion) {
  struct arena scratch = {0};
  uint64_t *likenesses =
      folds_recursion ? arena_allocate(&scratch, stack->frame_count, sizeof *likenesses) : NULL;
  for (size_t i = 0; likenesses != NULL && i < stack->frame_count; i++)
    likenesses[i] = likeness_of(&stack->frames[i]);
  const struct fold *folds =
      likenesses != NULL ? find_folds(likenesses, stack->frame_count, &scratch) : NULL;
  for (size_t i = 0; i < stack->frame_count;) {
    if (folds != NULL && folds[i].count != 0) {
      printf("     %s\n", fold_text(&folds[i], i, &scratch));
      i += folds[i].count;
    } else {
      print_frame(&stack->frames[i], i);
      i++;
    }
  }
  arena_release(&scratch);
}

static void print_heading(const uncoil_thread *thread) {
  struct arena scratch = {0};
  printf("Thread %d", thread->id);
  if (thread->name != NULL)
    print_safely(stdout, " (%s)", thread->name);
  if (thread->signal != 0)
    printf(", %s", signal_name(thread->signal, &scratch));
  puts(":");
  arena_release(&scratch);
}

void stack_print_text(const struct stack_report *report) {
  for (size_t i = 0; i < report->stack_count; i++) {
    const struct thread_stack *stack = &report->stacks[i];
    if (i > 0)
      putchar('\n');
    print_heading(stack->thread);
    print_frames(stack, !report->is_unfolded);
    if (stack->cut_short != NULL)
      printf("     (%s)\n", stack->cut_short);
  }
}

bool stack_print_problems(const struct stack_report *report) {
  bool is_partial = report->problems != NULL, has_frames = false;
  complain_of_each("", report->problems);
  for (size_t i = 0; i < report->stack_count; i++) {
    const struct thread_stack *stack = &report->stacks[i];
    has_frames |= stack->frame_count != 0;
    if (stack->cut_short == NULL || stack->thread->is_in_kernel)
      continue;
    complain("thread %d: %s", stack->thread->id, stack->cut_short);
    is_partial |= !stack->thread->has_exited; /* It has no stack to be missing. */
  }
  return is_partial || !has_frames;
}
