/* What a file holds that bears on unwinding, found so that stripping does not hide it. */
#pragma once

#include "unwind/tools/elf/linkage.h"
#include "unwind/tools/elf/object.h"

/* The FDEs of .eh_frame, in the file's order. */
struct fde_list {
  struct dwarf_section section;
  const uint8_t *at;
  uint64_t left;
};

struct fde_list fde_list_of(struct object *object);

/* UNCOIL_OK, UNCOIL_NO_TABLE at the end, or UNCOIL_BAD_TABLE. */
uncoil_status fde_list_next(struct fde_list *list, struct fde *fde);

enum unwinder { UNWINDER_NONE, UNWINDER_UNCOIL, UNWINDER_LIBGCC, UNWINDER_OTHER };

/* The unwinder whose code is in the file itself. */
enum unwinder carried_unwinder(struct object *object);

/* Whether other files can bind to an unwinder in this one. */
bool exports_unwinder(const struct elf *elf);

/* The address of the struct anchor that -luncoil has added, or 0. */
uint64_t anchor_address(const struct elf *elf);

/* Whether the anchor's field at that offset points to the function at `address`. */
bool anchor_points_to(const struct elf *elf, size_t field, uint64_t address);

/* The FDE's personality. It has a name if the symbols or the anchor give it one. */
struct referent personality_of(struct object *object, const struct fde *fde);
