#include "unwind/jit/eh_frame_writer.h"

#include "unwind/core/dwarf/rules.h"

enum { CIE_VERSION = 1, LENGTH_BYTES = 4, FDE_START_OFFSET = 8 };

static size_t pointer_size(const struct cie_plan *cie) {
  return cie->is_near ? sizeof(int32_t) : sizeof(uint64_t);
}

static size_t lsda_pointer_size(const struct cie_plan *cie) {
  return cie->personality != 0 ? sizeof(uint64_t) : 0;
}

void put_cie(struct writer *out, const struct cie_plan *cie) {
  const size_t begun = begin_length(out);
  put_number(out, 0, LENGTH_BYTES);
  put_byte(out, CIE_VERSION);
  put_string(out, cie->personality != 0 ? "zPLR" : "zR");
  put_uleb128(out, 1); /* Code offsets count bytes. */
  put_sleb128(out, DATA_ALIGNMENT);
  put_byte(out, column_of_register(RETURN_REGISTER));
  if (cie->personality != 0) {
    put_uleb128(out, 3 + sizeof cie->personality); /* With an encoding for each letter. */
    put_byte(out, DW_EH_PE_absptr);
    put_number(out, cie->personality, sizeof cie->personality);
    put_byte(out, DW_EH_PE_absptr);
  } else {
    put_uleb128(out, 1);
  }
  put_byte(out, cie->is_near ? DW_EH_PE_pcrel | DW_EH_PE_sdata4 : DW_EH_PE_absptr);
  put_block(out, FIRST_INSTRUCTIONS, sizeof FIRST_INSTRUCTIONS - 1);
  end_length(out, begun);
}

size_t fde_size(const struct cie_plan *cie, const struct fde_plan *fde) {
  return FDE_START_OFFSET + 2 * pointer_size(cie) + 1 + lsda_pointer_size(cie) +
         fde->instructions_size;
}

bool fde_can_be_near(const void *address, const struct fde_plan *fde) {
  const int64_t distance = (int64_t)(fde->start - address_of(address) - FDE_START_OFFSET);
  return distance >= INT32_MIN && distance <= INT32_MAX;
}

void put_fde(struct writer *out, const struct cie_plan *cie, size_t distance,
             const struct fde_plan *fde) {
  const size_t begun = begin_length(out);
  put_number(out, distance + LENGTH_BYTES, LENGTH_BYTES);
  const uint64_t base = cie->is_near ? address_of(out->data) + out->size : 0;
  put_number(out, fde->start - base, pointer_size(cie));
  put_number(out, fde->size, pointer_size(cie));
  put_uleb128(out, lsda_pointer_size(cie));
  put_number(out, fde->lsda, lsda_pointer_size(cie));
  put_block(out, fde->instructions, fde->instructions_size);
  end_length(out, begun);
}
