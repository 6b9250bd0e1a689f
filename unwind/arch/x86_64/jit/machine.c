#include "unwind/jit/machine.h"

#include <elf.h>

#include "unwind/core/dwarf/rules.h"

const struct jit_machine jit_machine = {
    .elf_machine = EM_X86_64,
    .first_depth = 8, /* The call has pushed the return address. */
    .first_rules = {DW_CFA_def_cfa, UNCOIL_RSP, 8, DW_CFA_offset + (uint8_t)UNCOIL_RIP, 1},
    .first_rules_size = 5,
    .lowest_tls = -INT32_MAX,
    .highest_tls = -1,
};
