/* Frames of Go's functions, as FDEs. */
#include <string.h>

#include "unwind/arch/tools.h"
#include "unwind/arch/x86_64/code_bytes.h"

enum { CFA_NOP = 0, CFA_DEF_CFA = 0x0c, CFA_OFFSET = 0x80, MINUS_EIGHT = 0x78, LEB_BYTES = 5 };

/* What cgo's crosscall pushes, in order. */
static const uint8_t pushed[] = {UNCOIL_RBX, UNCOIL_RBP, UNCOIL_R12,
                                 UNCOIL_R13, UNCOIL_R14, UNCOIL_R15};

struct __attribute__((packed)) go_records {
  struct __attribute__((packed)) {
    uint32_t length, id;
    uint8_t version, augmentation, code_alignment, data_alignment, return_column;
    uint8_t return_rule[3];
  } cie;
  struct __attribute__((packed)) {
    uint32_t length, to_cie;
    uint64_t start, size;
    uint8_t define_cfa, cfa_register, cfa_offset[LEB_BYTES];
    uint8_t push_rules[COUNT_OF(pushed)][2];
  } fde;
};

_Static_assert(sizeof(struct go_records) <= GO_RECORDS_BYTES, "they fit in the room for them");

/* The CFA is `offset` above `base`, and the first `count` of `pushes` lie below the return address. */
static uncoil_fde_location write_records(uint8_t *out, uint64_t address, uint8_t base,
                                         uint64_t offset, const uint8_t *pushes, size_t count) {
  struct go_records records = {.cie = {sizeof records.cie - sizeof records.cie.length,
                                       0,
                                       1,
                                       '\0',
                                       1,
                                       MINUS_EIGHT,
                                       UNCOIL_RIP,
                                       {CFA_OFFSET | UNCOIL_RIP, 1, CFA_NOP}},
                               .fde = {.length = sizeof records.fde - sizeof records.fde.length,
                                       .to_cie = offsetof(struct go_records, fde.to_cie),
                                       .start = address,
                                       .size = 1,
                                       .define_cfa = CFA_DEF_CFA,
                                       .cfa_register = base}};
  for (size_t i = 0; i < LEB_BYTES; i++)
    records.fde.cfa_offset[i] =
        (uint8_t)((offset >> 7 * i & 0x7f) | (i + 1 < LEB_BYTES ? 0x80 : 0));
  for (size_t i = 0; i < count; i++) {
    records.fde.push_rules[i][0] = CFA_OFFSET | pushes[i];
    records.fde.push_rules[i][1] = (uint8_t)(2 + i);
  }
  return (uncoil_fde_location){.section = memcpy(out, &records, sizeof records),
                               .section_size = sizeof records,
                               .fde_offset = sizeof records.cie};
}

bool go_frame_fde(uint64_t frame_size, bool switches_stack, uint64_t address, uint8_t *records,
                  uncoil_fde_location *location) {
  /* Every Go frame begins with its caller's %rbp, and that chain holds across a change of stack. */
  const uint64_t size = switches_stack ? sizeof(uint64_t) : frame_size;
  *location = write_records(records, address, switches_stack ? UNCOIL_RBP : UNCOIL_RSP,
                            size + sizeof(uint64_t), &(uint8_t){UNCOIL_RBP}, size != 0);
  return true;
}

bool go_crosscall_fde(const struct memory *code, uint64_t address, uint8_t *records,
                      uncoil_fde_location *location) {
  /* The call's last byte is at `address`. After it come the six pops, and a return. */
  if (!CODE_IS(code, address + 1, "\x41\x5f\x41\x5e\x41\x5d\x41\x5c\x5d\x5b\xc3") ||
      !CODE_IS(code, address - 1, "\xff"))
    return false;
  *location = write_records(records, address, UNCOIL_RSP, (COUNT_OF(pushed) + 1) * sizeof(uint64_t),
                            pushed, COUNT_OF(pushed));
  return true;
}
