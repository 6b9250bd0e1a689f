/* Reads the input as a core file: its modules, its threads, and the names and tables at addresses
   on their stacks. No file of this machine is opened, so the modules come from the core alone. */
#include "abi-tests/fuzz/target.h"
#include "unwind/tools/process/core.h"

enum { MAX_THREADS = 2, MAX_MODULES = 4, STACK_WORDS = 16 };

static void query(uncoil_process *process, uint64_t address) {
  char line[64];
  const size_t length =
      uncoil_format_location(uncoil_process_locate(process, address, true), line, sizeof line);
  /* A line that is cut does not end in part of a character. */
  assert(length < sizeof line ? strlen(line) == length : strlen(line) + 4 >= sizeof line - 1);
  assert(strpbrk(line, "\033\n\177") == NULL);

  const uncoil_target *target = uncoil_process_target(process);
  uncoil_registers registers = uncoil_process_thread(process, 0)->registers;
  registers.value[UNCOIL_RIP] = address;
  uncoil_fde_location location = {0};
  if (target->find_fde(target->data, address, &location) == UNCOIL_OK) {
    assert(location.fde_offset < location.section_size);
    const uint8_t *bytes = location.section;
    const struct dwarf_section section = {.begin = bytes,
                                          .end = bytes + location.section_size,
                                          .bias = location.section_address - address_of(bytes),
                                          .is_debug_frame = location.is_debug_frame};
    struct fde fde;
    dwarf_parse_fde(&section, bytes + location.fde_offset, &fde);
  }
  target->step_provider(target->data, target, &registers);
}

static bool read_core(struct span file) {
  const uncoil_process_options nowhere = {sizeof nowhere, .debug_directories = "",
                                          .sysroot = "/dev/null"};
  uncoil_error error = {0};
  uncoil_process *process = process_from_core(file, &nowhere, &error);
  assert((process == NULL) == (error.message[0] != '\0'));
  if (process == NULL)
    return false;

  const uncoil_target *target = uncoil_process_target(process);
  const uncoil_thread *thread;
  for (size_t i = 0; i < MAX_THREADS && (thread = uncoil_process_thread(process, i)); i++) {
    query(process, thread->registers.value[UNCOIL_RIP]);
    uint64_t word, at = thread->registers.value[UNCOIL_RSP];
    for (int n = 0; n < STACK_WORDS && target->read(target->data, at, &word, sizeof word); n++) {
      query(process, word);
      at += sizeof word;
    }
  }
  uncoil_process_refresh(process, NULL);
  const uncoil_module *module;
  for (size_t i = 0; i < MAX_MODULES && (module = uncoil_process_module(process, i)); i++) {
    assert(module->start < module->end);
    query(process, module->start + (module->end - module->start) / 2);
  }
  const char *problems = uncoil_process_problems(process);
  assert(problems == NULL || strlen(problems) > 0);
  uncoil_process_close(process);
  return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  input_was_refused = !read_core((struct span){data, size});
  return 0;
}
