/* What a file holds that bears on unwinding, found so that stripping does not hide it. */
#pragma once

#include "unwind/tools/elf/linkage.h"
#include "unwind/tools/elf/object.h"

/* Moves `records` past it. UNCOIL_OK, UNCOIL_NO_TABLE at the end, or UNCOIL_BAD_TABLE. */
uncoil_status take_next_fde(struct eh_frame *records, struct fde *fde);

enum unwinder_kind { UNWINDER_NONE, UNWINDER_UNCOIL, UNWINDER_LIBGCC, UNWINDER_OTHER };

/* The unwinder whose code is in the file itself. */
enum unwinder_kind carried_unwinder(struct object *object);

/* Whether other files can bind to an unwinder in this one. */
bool exports_unwinder(const struct elf *elf);

/* The address of the struct anchor that -luncoil has added, or 0. */
uint64_t anchor_address(const struct elf *elf);

/* Whether the anchor's field at that offset points to the function at `address`. */
bool anchor_points_to(const struct elf *elf, size_t field, uint64_t address);

/* The FDE's personality. It has a name if the symbols or the anchor give it one. */
struct referent personality_of(struct object *object, const struct fde *fde);
