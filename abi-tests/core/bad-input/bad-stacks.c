// Stacks that end in junk, lead to unreadable memory or go round in a circle. The specimen is given
// a frame pointer, so that a case can make up its callers.
// RUN: %harness && %everywhere
#include <string.h>
#include <sys/mman.h>

#include "Inputs/specimen_tables.h"

struct frame {
  uint64_t rbp, return_address;
};

// The end of three pages.
static uint8_t *top;

static struct frame *frame_at(size_t bytes_below_top) {
  return (struct frame *)(top - bytes_below_top);
}

// Each frame returns into the specimen again.
static void link_frames(struct frame *callee, const struct frame *caller) {
  *callee = (struct frame){address_of(caller), specimen.return_address};
}

static void return_to(uint64_t address) {
  *frame_at(16) = (struct frame){0, address};
  specimen.rbp = address_of(frame_at(16));
}

static void return_to_last_bytes(const uint8_t *code, size_t size) {
  return_to(address_of(memcpy(fenced_pages(1) - size, code, size)));
}

static void junk_ends(void) {
  EXPECT(ENDS(END_OF_STACK), RULES(DW_CFA_undefined, UNCOIL_RIP));
  EXPECT(ENDS(END_OF_STACK), RULES(DW_CFA_undefined, UNCOIL_RIP), CFA_IS(DW_OP_drop));
  EXPECT(ENDS(END_OF_STACK), return_to(0));
  EXPECT(ENDS(BAD_ADDRESS), return_to(1));
  EXPECT(ENDS(BAD_ADDRESS), return_to(UINT64_MAX));
  EXPECT(ENDS(BAD_ADDRESS), return_to(UINT64_C(0x4141414141414141)));
  EXPECT(ENDS(BAD_ADDRESS), return_to(address_of(top + 64)));
  // What can be read may be code without a table. Looking for a signal trampoline there must not
  // run into the next page, and finding one must not make us trust %rsp.
  EXPECT(ENDS_AFTER(1, NO_TABLE), return_to(address_of(top)));
  EXPECT(ENDS_AFTER(1, NO_TABLE), return_to_last_bytes(BYTES(0xb8, BYTES_4(15), 0x0f)));
  EXPECT(FATAL_AFTER(1, 1, UNREADABLE_MEMORY),
         return_to_last_bytes(BYTES(0xb8, BYTES_4(15), 0x0f, 0x05)));
}

// The pages on both sides of a hole are read first, and then the hole.
static void step_into_hole(void) {
  specimen.rbp = address_of(frame_at(2 * PAGE_BYTES + 32));
  link_frames(frame_at(2 * PAGE_BYTES + 32), frame_at(32));
  link_frames(frame_at(32), frame_at(PAGE_BYTES + 32));
  mprotect(top - 2 * PAGE_BYTES, PAGE_BYTES, PROT_NONE);
}

static void step_from_last_frame_to(const void *caller) {
  specimen.rbp = address_of(frame_at(32));
  link_frames(frame_at(32), caller);
}

static void unreadable_frames(void) {
  const struct outcome at_once = FATAL(UNREADABLE_MEMORY);
  EXPECT(at_once, specimen.rbp = 0);
  EXPECT(at_once, specimen.rbp = address_of(top));
  EXPECT(at_once, specimen.rbp = UINT64_C(0x4141414141414141));
  EXPECT(at_once, specimen.rbp = (uint64_t)-16);
  EXPECT(at_once, specimen.rbp = (uint64_t)-17);
  // Now from a frame whose range of stack is known: across its top, and across its bottom.
  const struct outcome next = FATAL_AFTER(1, 1, UNREADABLE_MEMORY);
  EXPECT(next, step_from_last_frame_to(top - 8));
  EXPECT(next, step_from_last_frame_to(top - 15));
  EXPECT(next, step_from_last_frame_to(top - 3 * PAGE_BYTES - 8));
  EXPECT(FATAL_AFTER(2, 2, UNREADABLE_MEMORY), step_into_hole());
}

static void make_circle(size_t frames_before, size_t length) {
  struct frame *frames = frame_at(PAGE_BYTES);
  specimen.rbp = address_of(frames);
  for (size_t i = 0; i < frames_before + length; i++)
    link_frames(&frames[i], &frames[i + 1 < frames_before + length ? i + 1 : frames_before]);
}

// More stacks than a thread remembers. The last frame returns to the first.
static void circle_of_stacks(int count) {
  struct frame *first = frame_at(16), *callee = first;
  specimen.rbp = address_of(first);
  while (--count > 0) {
    struct frame *caller = (struct frame *)fenced_pages(1) - 1;
    link_frames(callee, caller);
    callee = caller;
  }
  link_frames(callee, first);
}

static void circles(void) {
  EXPECT(FATAL(NO_PROGRESS), RULES(DW_CFA_def_cfa, UNCOIL_RSP, 0));
  // A circle is found within a few laps.
  EXPECT(FATAL_AFTER(1, 1, NO_PROGRESS), make_circle(0, 1));
  EXPECT(FATAL_AFTER(2, 3 * 2, NO_PROGRESS), make_circle(0, 2));
  EXPECT(FATAL_AFTER(110, 10 + 3 * 100, NO_PROGRESS), make_circle(10, 100));
  EXPECT(FATAL_AFTER(40, 3 * 40, NO_PROGRESS), circle_of_stacks(40));
  // Frames that climb for ever without reading the stack: at one address, and at two in turn.
  RULES(DW_CFA_def_cfa, UNCOIL_RSP, 16, DW_CFA_same_value, UNCOIL_RBP);
  EXPECT(FATAL(NO_PROGRESS), RULES(DW_CFA_same_value, UNCOIL_RIP));
  EXPECT(FATAL_AFTER(65536, 65536, NO_PROGRESS), tables->fde.length = 64,
         RETURN_ADDRESS_IS(DW_OP_breg0 + UNCOIL_RIP, 0, DW_OP_lit0 + 1, DW_OP_xor));
  // The same, counting down from 20,000 in each frame: 80,005 steps, of 10 million for the walk.
  EXPECT(FATAL_AFTER(124, 124, BAD_EXPRESSION), tables->fde.length = 64,
         RETURN_ADDRESS_IS(DW_OP_const2u, BYTES_2(20000), DW_OP_lit0 + 1, DW_OP_minus, DW_OP_dup,
                           DW_OP_bra, BYTES_2(-6), DW_OP_drop, DW_OP_breg0 + UNCOIL_RIP, 0,
                           DW_OP_lit0 + 1, DW_OP_xor));
}

void cases(void) {
  top = fenced_pages(3);
  RULES(DW_CFA_def_cfa_register, UNCOIL_RBP);
  junk_ends();
  unreadable_frames();
  circles();
}
