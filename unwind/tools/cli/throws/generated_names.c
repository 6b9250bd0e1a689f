#include "unwind/tools/cli/throws/generated_names.h"

const char *name_code(struct code_namer *namer, const struct recorded_code *code, bool is_fresh,
                      struct arena *arena) {
  if (namer->pid != code->process) {
    uncoil_process_close(namer->process);
    *namer =
        (struct code_namer){uncoil_process_open((int)code->process, NULL, NULL), code->process};
  } else if (is_fresh && namer->process != NULL) {
    uncoil_process_refresh(namer->process, NULL);
  }
  if (namer->process == NULL)
    return NULL;
  const uncoil_target *target = uncoil_process_target(namer->process);
  uint64_t bytes = 0;
  target->read(target->data, code->address - sizeof bytes, &bytes, sizeof bytes);
  const char *name = bytes == code->bytes_before
                         ? uncoil_process_locate(namer->process, code->address, true)->function
                         : NULL;
  return name != NULL ? arena_format(arena, "%s", name) : NULL;
}
