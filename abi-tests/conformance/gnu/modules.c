// Finding the tables of loaded modules.
#include "../harness/image.h"

static void throw_with_header(uint8_t table_encoding) {
  write_header(describe(new_module(), usual_table()), table_encoding);
  throw_through_specimen();
}

// LSB 10.6.2: A module that dlopen loads after the first throw is found by its PT_GNU_EH_FRAME.
TEST(module_loaded_later) {
  run(raise_exception);
  throw_with_header(USUAL_HEADER);
  // CHECK: inner landed intact
}

// LSB 10.6.2: .eh_frame_hdr may have no search table, as when the linker could not sort one.
TEST(header_without_table) {
  throw_with_header(DW_EH_PE_omit);
  // CHECK: inner landed intact
}

// LSB 10.6.2: The search table may have eight-byte entries, as in a very large program.
TEST(header_with_wide_table) {
  throw_with_header(DW_EH_PE_datarel | DW_EH_PE_sdata8);
  // CHECK: inner landed intact
}

static void load_throw_and_unload(uint8_t rbx_slot) {
  struct table table = usual_table();
  table.rules = BYTES(CFA_RULE, OTHER_RULES, DW_CFA_offset + RBX, rbx_slot);
  struct image *image = describe(new_module(), table);
  say_rbx_after_throw();
  unload_module(image);
}

// GNU: After dlclose, another module at the same address is unwound by its own tables.
// Nothing in this interface lets a program flush an unwinder's cache.
TEST(module_replaced) {
  load_throw_and_unload(3);
  // CHECK: rbx = inner's rbx
  load_throw_and_unload(2);
  // CHECK: rbx = inner's rbp
}

static void say_flag_above_specimen(const struct visit *visit) {
  int is_exact = -1;
  _Unwind_GetIPInfo(visit->context, &is_exact);
  if (visit->frame == &inner || visit->frame == &middle)
    say("%s: flag %s", visit->frame->name, is_exact ? "set" : "clear");
}

// GNU: The augmentation S marks a signal frame, whose caller's address is exact.
TEST(signal_frame_augmentation) {
  struct table table = usual_table();
  table.augmentation = "zRS";
  describe(new_module(), table);
  script.on_trace = say_flag_above_specimen;
  run_through(&specimen, trace_frames);
  // CHECK: inner: flag set
  // CHECK: middle: flag clear
}
