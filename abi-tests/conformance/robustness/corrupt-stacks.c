// Stacks that are corrupt, or that their tables misdescribe. "Contained" is as in
// corrupt-tables.c.
#include "../harness/image.h"

static uint64_t junk;

static void smash_return_address(void) {
  *(uint64_t *)(specimen.sp + 40) = junk;
}

static void try_return_address(uint64_t address) {
  junk = address;
  say_if_contained(smash_return_address);
}

// Beyond psABI 6.2.3: A return address of zero is contained.
TEST(return_address_zero) {
  describe(new_module(), usual_table());
  try_return_address(0);
  // CHECK: contained
}

// Beyond psABI 6.2.3: A return address in unreadable memory is contained.
TEST(return_address_unreadable) {
  try_return_address((uintptr_t)describe(new_module(), usual_table())->unreadable + 64);
  // CHECK: contained
}

// Beyond psABI 6.2.3: A return address that is no address at all is contained.
TEST(return_address_junk) {
  describe(new_module(), usual_table());
  try_return_address(UINT64_C(0x4141414141414141));
  // CHECK: contained
}

// Beyond psABI 6.2.3: A frame that has no table is contained.
TEST(frame_without_table) {
  new_jit_image();
  say_if_contained(NULL);
  // CHECK: contained
}

// Beyond psABI 6.2.3: A CFA in unreadable memory is contained.
TEST(cfa_unreadable) {
  struct image *image = new_module();
  struct table table = usual_table();
  table.rules = BYTES(REGISTER_RULES, DW_CFA_def_cfa_expression,
                      BLOCK(DW_OP_const8u, BYTES8(image->unreadable + 64)));
  describe(image, table);
  say_if_contained(NULL);
  // CHECK: contained
}

// Beyond psABI 6.2.3: A CFA that comes from a register full of something else is contained.
TEST(cfa_from_junk_register) {
  load_with_rules(BYTES(REGISTER_RULES, DW_CFA_def_cfa, RBX, 16));
  say_if_contained(NULL);
  // CHECK: contained
}

// Beyond psABI 6.2.3: A frame that is its own caller is contained.
TEST(frame_calls_itself) {
  load_with_rules(BYTES(DW_CFA_def_cfa, RSP, 0, DW_CFA_offset + RETURN_ADDRESS, 1));
  say_if_contained(NULL);
  // CHECK: contained
}

// Beyond psABI 6.2.3: Two frames that are each other's caller are contained.
// The rules flip a bit of %rsp, and keep the address.
TEST(frames_in_a_circle) {
  load_with_rules(BYTES(DW_CFA_def_cfa_expression, BLOCK(DW_OP_breg0 + RSP, 0, LIT(16), DW_OP_xor),
                        DW_CFA_val_expression, RETURN_ADDRESS,
                        BLOCK(DW_OP_breg0 + RETURN_ADDRESS, 0)));
  say_if_contained(NULL);
  // CHECK: contained
}

// Beyond psABI 6.2.3: A frame that climbs the stack for ever without reading it is contained.
TEST(frame_climbs_for_ever) {
  // CPU-SECONDS: 1
  load_with_rules(BYTES(DW_CFA_def_cfa, RSP, 16, DW_CFA_val_expression, RETURN_ADDRESS,
                        BLOCK(DW_OP_breg0 + RETURN_ADDRESS, 0)));
  say_if_contained(NULL);
  // CHECK: contained
}

// Beyond psABI 6.2.3: A handler that declines in phase 2 gives FATAL_PHASE2_ERROR.
TEST(declining_handler_is_an_error) {
  outer.cleanup_answer = _URC_CONTINUE_UNWIND;
  run(raise_exception);
  // CHECK: returned FATAL_PHASE2_ERROR
}

// Beyond psABI 6.2.3: A personality's answer that means nothing gives the phase's error code.
TEST(meaningless_answer_is_an_error) {
  middle.cleanup_answer = (_Unwind_Reason_Code)99;
  run(raise_exception);
  // CHECK: returned FATAL_PHASE2_ERROR
  middle.search_answer = (_Unwind_Reason_Code)99;
  run(raise_exception);
  // CHECK: returned FATAL_PHASE1_ERROR
}
