// Call-site tables on which a stock personality would crash or abort, and personalities that are not
// there. Only a throw needs either, so backtraces go on.
// RUN: %harness && %everywhere
#include <string.h>

#include "Inputs/specimen_tables.h"

#define HEADER DW_EH_PE_omit, DW_EH_PE_omit
#define LSDA(...) place_lsda(BYTES(__VA_ARGS__))

void __gcc_personality_v0(void);

// The first byte after the LSDA, which cannot be read.
static uint8_t *lsda_end;

static void place_lsda(const uint8_t *bytes, size_t size) {
  tables->fde.lsda = address_of(memcpy(lsda_end - size, bytes, size));
}

static void call_site_tables(void) {
  const uint8_t pad = (uint8_t)(specimen.landing_pad - specimen.start);
  EXPECT(CAUGHT, LSDA(HEADER, DW_EH_PE_uleb128, 8, 0, pad, pad, 0, pad, 16, 0, 0));
  EXPECT(CAUGHT, LSDA(HEADER, DW_EH_PE_udata2, 7, 0, 0, pad, 0, 0, 0, 0));

  const struct outcome bad = ONLY_THROWS_FAIL;
  EXPECT(bad, tables->fde.lsda = address_of(lsda_end));
  EXPECT(bad, tables->fde.lsda = 8);
  EXPECT(bad, tables->fde.lsda = UINT64_MAX);
  EXPECT(bad, LSDA(HEADER, DW_EH_PE_uleb128));
  EXPECT(bad, LSDA(HEADER, DW_EH_PE_uleb128, 4, 0, pad, pad));
  EXPECT(bad, LSDA(HEADER, DW_EH_PE_uleb128, 4, 0, pad, pad, 0x80));
  EXPECT(bad, LSDA(HEADER, DW_EH_PE_uleb128, BYTES_8(-1), 0xff, 1, 0, 1, 0, 0));
  EXPECT(bad, LSDA(HEADER, 0x0f, 4, 0, pad, pad, 0));
  EXPECT(bad, LSDA(0x0f, DW_EH_PE_omit, DW_EH_PE_uleb128, 4, 0, pad, pad, 0));
  EXPECT(bad, LSDA(DW_EH_PE_indirect, BYTES_8(unreadable), DW_EH_PE_omit, DW_EH_PE_uleb128, 0));
  // A landing pad that is not code.
  EXPECT(bad, LSDA(DW_EH_PE_absptr, BYTES_8(unreadable), DW_EH_PE_omit, DW_EH_PE_uleb128, 4, 0, pad,
                   1, 0));
}

static void under_both_personalities(void) {
  const uint64_t cxx_personality = tables->personality_slot;
  call_site_tables();
  tables->personality_slot = (uintptr_t)__gcc_personality_v0;
  call_site_tables();
  tables->personality_slot = cxx_personality;
}

void cases(void) {
  if (is_registered) { // There they are believed, or a throw would have to ask the kernel.
    EXPECT(CAUGHT, tables->personality_slot = 0);
    return;
  }
  EXPECT(ONLY_THROWS_FAIL, tables->cie.personality = unreadable);
  EXPECT(ONLY_THROWS_FAIL, tables->cie.personality = unreadable - 4);
  EXPECT(ONLY_THROWS_FAIL, tables->personality_slot = unreadable);
  EXPECT(ONLY_THROWS_FAIL, tables->personality_slot = address_of(tables));
  EXPECT(ONLY_THROWS_FAIL, tables->personality_slot = UINT64_C(0x4141414141414141));
  EXPECT(CAUGHT, tables->personality_slot = 0); // A weak symbol that nothing defines.

  // Over the FDE's spare bytes and the terminator.
  tables->fde.length -= 64;
  lsda_end = pointer_at(unreadable);
  under_both_personalities();
}
