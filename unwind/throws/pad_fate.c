#include "unwind/throws/pad_fate.h"

#include "unwind/core/base/system.h"
#include "unwind/throws/callee.h"
#include "unwind/throws/pad_values.h"

enum { MAX_FORKS = 128, MAX_INSTRUCTIONS = 4096 };

/* Too large for the stack that a throw may be on. */
struct pad_search {
  const struct module *module;
  uint32_t instructions, fork_count;
  bool terminates, resumes, is_in_doubt;
  uint64_t catch_clause;
  struct pad_fork {
    uint64_t jump, target;
    struct pad_values values;
  } forks[MAX_FORKS];
};

/* Keeps the taken way for later. False if both ways are in hand already. */
static bool add_fork(struct pad_search *search, uint64_t jump, uint64_t target,
                     const struct pad_values *values) {
  for (uint32_t i = 0; i < search->fork_count; i++)
    if (search->forks[i].jump == jump)
      return false;
  if (search->fork_count == MAX_FORKS) {
    search->is_in_doubt = true;
    return false;
  }
  search->forks[search->fork_count++] = (struct pad_fork){jump, target, *values};
  return true;
}

/* Whether the path goes on after the call. */
static bool pass_call(struct pad_search *search, const struct instruction *call, uint64_t next,
                      struct pad_values *values) {
  const bool is_given_exception = values->registers[CPU_RDI].kind == VALUE_EXCEPTION;
  const enum callee callee = callee_of(search->module, call, next, is_given_exception);
  pad_values_after_call(values);
  search->terminates |= callee == CALLEE_TERMINATES;
  search->resumes |= callee == CALLEE_RESUMES;
  /* No cleanup is given the exception, so this is a runtime that the module has linked in. */
  if (callee == CALLEE_BEGINS_CATCH || (callee == CALLEE_UNNAMED && is_given_exception)) {
    search->is_in_doubt |= search->catch_clause != 0 && search->catch_clause != next;
    search->catch_clause = next;
    return false;
  }
  return callee == CALLEE_UNNAMED || callee == CALLEE_ORDINARY;
}

static void follow_path(struct pad_search *search, uint64_t address, struct pad_values *values) {
  struct instruction step;
  while (search->instructions++ < MAX_INSTRUCTIONS) {
    struct reader code = code_at(search->module, address);
    if (!instruction_read(&code, &step))
      break;
    const uint32_t opcode = step.opcode, indirect = opcode == 0xff ? step.reg % 8U : 0;
    const uint64_t next = address_of(code.at);
    const uint64_t target = indirect == INDIRECT_JUMP
                                ? pad_values_target(values, search->module, &step)
                                : next + (uint64_t)step.immediate;
    bool is_taken = opcode == 0xe9 || opcode == 0xeb || indirect == INDIRECT_JUMP; /* jmp */
    if (opcode == 0xc3)                                                            /* ret */
      break;
    if (opcode == 0xcc || opcode == MAP_0F + 0x0b) /* int3, ud2 */
      return;
    if (opcode == 0xe8 || indirect == INDIRECT_CALL) {
      if (!pass_call(search, &step, next, values))
        return;
    } else if (opcode / 16 == 0x7 || opcode / 16 == (MAP_0F + 0x80) / 16) {
      if (!pad_values_decide(values, opcode, &is_taken)) {
        if (!add_fork(search, address, target, values))
          return;
        is_taken = false;
      }
    } else if (!is_taken) {
      pad_values_apply(values, search->module, &step, next);
    }
    address = is_taken ? target : next;
  }
  search->is_in_doubt = true;
}

struct pad_fate pad_fate_of(const struct module *module, uint64_t pad, int32_t selector) {
  struct pad_search *search = system_map(sizeof *search);
  if (search == NULL)
    return (struct pad_fate){0};
  search->module = module;
  search->fork_count = 1;
  search->forks[0].target = pad;
  struct pad_value *registers = search->forks[0].values.registers;
  registers[CPU_RAX].kind = VALUE_EXCEPTION;
  if (selector != SELECTOR_UNKNOWN)
    registers[CPU_RDX] = (struct pad_value){VALUE_OF_SELECTOR, selector};
  for (uint32_t i = 0; i < search->fork_count && !search->is_in_doubt; i++)
    follow_path(search, search->forks[i].target, &search->forks[i].values);
  struct pad_fate fate = {0};
  if (!search->is_in_doubt && !search->resumes)
    fate = (struct pad_fate){search->terminates && search->catch_clause == 0, search->catch_clause};
  system_unmap(search, sizeof *search);
  return fate;
}
