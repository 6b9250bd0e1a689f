/* Writes CIEs and FDEs in .eh_frame's format, for the registry and for GDB. They are not padded:
   none of their readers needs that. */
#pragma once

#include "unwind/jit/writer.h"

enum { WORD_BYTES = 8, DATA_ALIGNMENT = -WORD_BYTES };

/* All that differs between our CIEs. */
struct cie_plan {
  uint64_t personality; /* 0 for none. */
  bool is_near;         /* The code is within 2 GiB of its FDE, which saves 8 bytes in each. */
};

struct fde_plan {
  uint64_t start, size;
  uint64_t lsda; /* Written only if the CIE has a personality. */
  const uint8_t *instructions;
  size_t instructions_size;
};

void put_cie(struct writer *out, const struct cie_plan *cie);

size_t fde_size(const struct cie_plan *cie, const struct fde_plan *fde);

/* Whether a near FDE at `address` can refer to the code. */
bool fde_can_be_near(const void *address, const struct fde_plan *fde);

/* `distance` is from the CIE's start to the FDE's. A near FDE must be written where it will stay. */
void put_fde(struct writer *out, const struct cie_plan *cie, size_t distance,
             const struct fde_plan *fde);
