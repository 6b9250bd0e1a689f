// CIEs and FDEs that are malformed.
// RUN: %harness && %everywhere
#include <string.h>

#include "Inputs/specimen_tables.h"

static void move_cie_to(uint64_t address) {
  tables->fde.cie = (uint32_t)(address_of(&tables->fde) + 4 - address);
}

static void augment(const char *letters) {
  memcpy(tables->cie.augmentation, letters, 4);
}

static void set_sizes(uint8_t address_size, uint8_t segment_size) {
  PLAIN_CIE(4, 0, address_size, segment_size, 1, -8 & 0x7f, UNCOIL_RIP);
}

void cases(void) {
  // Registering has no way to report an error, so it leaves the function without a table.
  const struct outcome bad = is_registered ? ENDS(NO_TABLE) : FATAL(BAD_TABLE);
  struct test_cie *cie = &tables->cie;
  struct test_fde *fde = &tables->fde;

  EXPECT(bad, fde->length += sizeof tables->terminator + 1);
  EXPECT(bad, fde->length = 0x7fffffff);
  EXPECT(bad, fde->length = UINT32_MAX); // The next eight bytes become the length.
  EXPECT(bad, memset(fde, 0xff, 12));
  EXPECT(bad, fde->length = 2);
  EXPECT(bad, fde->length = 12);
  EXPECT(bad, fde->size = UINT64_MAX);
  EXPECT(bad, fde->data_size = 7);
  EXPECT(bad, fde->data_size = 0xff, fde->lsda = 0x7f);
  EXPECT(bad, move_cie_to(unreadable));
  EXPECT(bad, move_cie_to(unreadable - 2));
  EXPECT(bad, move_cie_to(address_of(fde)));
  EXPECT(bad, move_cie_to(unreadable - sizeof tables->terminator));

  EXPECT(bad, cie->length = 0x10000);
  EXPECT(bad, cie->length = 7); // Ends inside the augmentation string.
  EXPECT(bad, cie->length = 11);
  EXPECT(bad, cie->id = 4);
  EXPECT(bad, cie->version = 0);
  EXPECT(bad, cie->version = 2);
  EXPECT(bad, cie->version = 5);
  EXPECT(CAUGHT, cie->version = 3);
  EXPECT(CAUGHT, set_sizes(8, 0));
  EXPECT(CAUGHT, PLAIN_CIE(1, 'e', 'h', 0, BYTES_8(-1), 1, -8 & 0x7f, UNCOIL_RIP)); // GCC 2's.
  EXPECT(bad, set_sizes(4, 0));
  EXPECT(bad, set_sizes(8, 1));
  EXPECT(bad, cie->return_column = UNCOIL_REGISTER_COUNT);
  EXPECT(bad, cie->data_size = 10);
  EXPECT(bad, cie->data_size = 100);
  // Without a "z" there is no telling how much data an unknown letter has.
  EXPECT(bad, augment("?PLR"));
  EXPECT(CAUGHT, augment("zPL?"));

  EXPECT(bad, cie->fde_encoding = 0x05);
  EXPECT(bad, cie->fde_encoding = 0x70);
  EXPECT(bad, cie->personality_encoding = 0x0f);
  EXPECT(bad, cie->lsda_encoding = 0x60);
  EXPECT(bad, cie->lsda_encoding = DW_EH_PE_indirect, fde->lsda = unreadable);
}
