#include "unwind/core/walk/walk.h"

#include "unwind/core/base/message.h"

/* The address is given within the file too, ready for addr2line or `uncoil inspect`. */
void log_place(const struct walk *walk, const char *what, const char *remark) {
  const uint64_t pc = walk->registers.value[UNCOIL_PC];
  const uint64_t address = lookup_address(&walk->registers);
  struct module module;
  struct found_code code;
  if (pc == 0 && walk->registers.interrupted == 0)
    message("%sthe end of the stack, after %lu frames: %s", what, walk->depth, remark);
  else if (module_find(address, &module))
    message("%sframe %lu, 0x%lx (%s+0x%lx): %s", what, walk->depth, pc, module_path(&module),
            pc - module.bias, remark);
  else
    message("%sframe %lu, 0x%lx (%s): %s", what, walk->depth, pc,
            registry_find(address, &code) ? "registered code" : "no module", remark);
}

void log_frame(const struct walk *walk, uncoil_status status) {
  const uint64_t shape = status == UNCOIL_OK ? walk->site.shape : 0;
  log_place(walk, "",
            status != UNCOIL_OK                  ? status_text(status)
            : (shape & SITE_ASK) != 0            ? "has a personality to ask"
            : (shape & SITE_CLEANUP) != 0        ? "has a cleanup"
            : site_kind(shape) == SITE_OUTERMOST ? "outermost"
                                                 : "nothing to run");
}
