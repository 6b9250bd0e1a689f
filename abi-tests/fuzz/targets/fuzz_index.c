/* The input is another process's memory, which begins with an index of registered code. Whatever it
   holds, finding, naming and stepping through that code must end, and stay within bounds. */
#include "abi-tests/fuzz/target.h"
#include "unwind/tools/process/registered.h"

enum { CODE = 0x10000, FUNCTIONS = 4, FUNCTION_BYTES = 16, STACK = 0x7000 };

static struct dwarf_section image;

static bool read_image(void *process, uint64_t address, void *out, size_t size) {
  (void)process;
  const uint8_t *at = section_at(&image, address);
  if (at == NULL || size > (size_t)(image.end - at))
    return false;
  memcpy(out, at, size);
  return true;
}

/* Returns whether the address has an FDE or a caller. */
static bool examine(uncoil_process *process, uint64_t address) {
  struct registered found;
  if (!registered_find(process, address, &found))
    return false;
  assert(found.code.start <= address && address < found.code.end);
  uncoil_registers frame = {.known = CALL_REGISTERS};
  frame.value[UNCOIL_RIP] = address;
  frame.value[UNCOIL_RSP] = STACK;
  const char *name = registered_frame_name(process, &found, &frame);
  assert(name == NULL || strlen(name) <= (size_t)(image.end - image.begin));

  uncoil_fde_location location;
  if (registered_fde(process, &found, &location) == UNCOIL_OK) {
    assert(location.fde_offset < location.section_size);
    return true;
  }
  if (registered_step(process, &found, &(struct memory){read_image, NULL}, &frame) != UNCOIL_OK)
    return false;
  assert((frame.known & POSITION_REGISTERS) == POSITION_REGISTERS && frame.known <= ALL_REGISTERS);
  assert(frame.value[UNCOIL_RIP] != 0 && frame.value[UNCOIL_RSP] != 0);
  return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const struct source source = {.read = read_image};
  uint64_t index = INPUT_ADDRESS;
  uncoil_process process = {
      .source = &source,
      .map = {.has_code_indexes = true, .code_indexes = &index, .code_index_count = 1}};
  image = section_of(data, size);
  input_was_refused = false;
  for (uint64_t i = 0; i < FUNCTIONS; i++)
    input_was_refused |= !examine(&process, CODE + i * FUNCTION_BYTES);
  arena_release(&process.code_name);
  arena_release(&process.code_records);
  return 0;
}
