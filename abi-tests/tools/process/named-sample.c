// A profiler copies a thread's registers and stack, lets it run on, and unwinds the copy later, even
// when the process has gone.
//
// RUN: %cc -O2 %s %inspect -o %t && %t | FileCheck %s
// CHECK:      inner+
// CHECK-NEXT: outer+
// CHECK-NEXT: main+
// CHECK:      _start+
// CHECK-NEXT: end of the stack
// A sample that is too short gives the frames that it holds.
// CHECK:      inner+
// CHECK-NEXT: a rule points at unreadable memory
#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>

#include <uncoil/inspect.h>

#include "Inputs/park.h"

struct sample {
  const uncoil_target *process;
  uncoil_registers registers;
  size_t size;
  char stack[16384];
};

static bool read_sample(void *data, uint64_t address, void *out, size_t size) {
  const struct sample *sample = data;
  const uint64_t offset = address - sample->registers.value[UNCOIL_RSP];
  if (offset > sample->size || size > sample->size - offset)
    return false;
  memcpy(out, sample->stack + offset, size);
  return true;
}

static uncoil_status find_fde(void *data, uint64_t address, uncoil_fde_location *out) {
  const struct sample *sample = data;
  return sample->process->find_fde(sample->process->data, address, out);
}

static uncoil_status step_provider(void *data, const uncoil_target *walked,
                                   uncoil_registers *registers) {
  const struct sample *sample = data;
  return sample->process->step_provider(sample->process->data, walked, registers);
}

static void print_sample(uncoil_process *process, struct sample *sample) {
  const uncoil_target target = {sizeof target, sample, read_sample, find_fde, step_provider};
  uncoil_cursor cursor;
  uncoil_status status = uncoil_cursor_init_target(&cursor, &sample->registers, &target);
  for (; status == UNCOIL_OK; status = uncoil_cursor_step(&cursor)) {
    char line[1024];
    uncoil_format_location(uncoil_process_locate(process, uncoil_cursor_address(&cursor),
                                                 !uncoil_cursor_registers(&cursor)->interrupted),
                           line, sizeof line);
    puts(line);
  }
  puts(uncoil_status_text(status));
}

static FRAME void inner(void) {
  volatile char large[2048] = {0};
  raise(SIGSTOP + large[0]);
  NO_TAIL_CALL;
}

static FRAME void outer(void) {
  inner();
  NO_TAIL_CALL;
}

int main(void) {
  const pid_t child = fork();
  if (child == 0) {
    outer();
    _exit(7);
  }
  int status;
  assert(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));

  uncoil_process *process = uncoil_process_open(child, NULL, NULL);
  assert(process != NULL && uncoil_process_stop(process, NULL));
  static struct sample sample;
  sample.process = uncoil_process_target(process);
  sample.registers = uncoil_process_thread(process, 0)->registers;
  const uint64_t sp = sample.registers.value[UNCOIL_RSP];
  while (
      sample.size < sizeof sample.stack &&
      sample.process->read(sample.process->data, sp + sample.size, sample.stack + sample.size, 8))
    sample.size += 8;
  uncoil_process_resume(process);
  uncoil_process_load(process);

  /* Our child's exit status is still ours to collect. */
  kill(child, SIGCONT);
  assert(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 7);
  uncoil_error error;
  assert(!uncoil_process_refresh(process, &error) && strcmp(error.message, "no such process") == 0);

  print_sample(process, &sample);
  sample.size = 1024;
  print_sample(process, &sample);
  uncoil_process_close(process);
}
