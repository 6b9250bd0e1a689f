/* A stack that no program ever ran on. Its words differ from each other, so a step that reads the
   wrong one gets a wrong value. Each points higher up, so that a saved CFA is a plausible one. */
#pragma once

#include "unwind/core/base/memory.h"
#include "unwind/core/dwarf/frame.h"

struct made_up_stack {
  uint64_t low, high;
  uint64_t cfa;         /* Where a frame should end. Room for any frame is mapped below it. */
  struct memory memory; /* Also has a word at every address outside the stack. */
};
extern struct made_up_stack stack;

void make_up_stack(void);
uint64_t made_up_word(uint64_t address);

/* A frame whose call ends at `address`, and whose registers are all known. If `cfa_register` is a
   register's number, it is set so that adding `cfa_offset` gives `stack.cfa`. */
uncoil_registers make_up_frame(uint64_t address, uint64_t cfa_register, uint64_t cfa_offset);
