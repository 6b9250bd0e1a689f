/* Code that is known by its instructions. */
#include "unwind/arch/aarch64/code_bytes.h"
#include "unwind/arch/tools.h"

bool is_breakpoint_byte(uint8_t byte, uint64_t address) {
  const uint32_t breakpoint = 0xd4200000; /* brk #0 */
  return byte == (uint8_t)(breakpoint >> address % INSTRUCTION_BYTES * CHAR_BIT);
}

bool code_is_padding(const struct memory *code, uint64_t address) {
  (void)code, (void)address;
  return false;
}

bool code_ends_call(const struct memory *code, uint64_t address) {
  return is_direct_call(instruction_at(code, address + 1 - INSTRUCTION_BYTES));
}

/* glibc's has a table. */
bool code_starts_loader(const struct memory *code, uint64_t entry, uint64_t address) {
  (void)code, (void)entry, (void)address;
  return false;
}

/* Go's own table is not read on this CPU. Its frames are walked by .debug_frame or frame pointers. */
// NOLINTBEGIN(readability-non-const-parameter): other CPUs write there.
bool go_frame_fde(uint64_t frame_size, bool switches_stack, uint64_t address, uint8_t *records,
                  uncoil_fde_location *location) {
  (void)frame_size, (void)switches_stack, (void)address, (void)records, (void)location;
  return false;
}

bool go_crosscall_fde(const struct memory *code, uint64_t address, uint8_t *records,
                      uncoil_fde_location *location) {
  (void)code, (void)address, (void)records, (void)location;
  return false;
}
// NOLINTEND(readability-non-const-parameter)
