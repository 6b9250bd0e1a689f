// A registration that begins at an FDE covers all that follows, whatever came and went within it. And a
// registered FDE may be rewritten as a longer one, however far into it the change is.
// RUN: %cxx -O1 %include %s -o %t && %t && %preloaded %t
#include "Inputs/tables.h"

#include <execinfo.h>

constexpr size_t COUNT = 300;
static Section<COUNT> section;

static void after_inner_removals(uint8_t *code) {
  section.generate(code);
  __register_frame(&section.fdes[0]);
  for (size_t i = 1; i < COUNT / 2; i++) {
    __register_frame(&section.fdes[i]);
    __deregister_frame(&section.fdes[i]);
  }
  for (size_t i = 0; i < COUNT; i += 7)
    REQUIRE(throws_through((relay)(code + i * RELAY_STRIDE)));
  __deregister_frame(&section.fdes[0]);
  for (size_t i = 0; i < COUNT; i++)
    REQUIRE(fde_of(code + i * RELAY_STRIDE) == nullptr);

  __register_frame(&section.fdes[COUNT / 2]);
  REQUIRE(throws_through((relay)(code + (COUNT - 1) * RELAY_STRIDE)));
  __deregister_frame(&section.fdes[COUNT / 2]);
}

static void when_it_grows(uint8_t *code) {
  static struct {
    Section<1> section;
    uint8_t room[8192];
  } table;
  RelayFde &fde = table.section.fdes[0];
  table.section.generate(code);
  __register_frame(&table);
  for (uint32_t padding = 0; padding <= 4096; padding += 8 + 7 * padding) {
    for (uint8_t frame = 8; frame <= 40; frame += 16) {
      memset(&fde, 0, sizeof table.room);
      fde.describe(table.section.cie, (uintptr_t)write_relay(code, frame), frame);
      uint8_t *const rules =
          reinterpret_cast<uint8_t *>(&table) + sizeof(Cie) + offsetof(RelayFde, rules);
      memmove(rules + padding, rules, sizeof fde.rules);
      memset(rules, 0, padding); // DW_CFA_nop
      fde.length += padding;
      REQUIRE(fde_of(code) == &fde);
      void *addresses[4];
      static void **into;
      into = addresses;
      ((relay)code)([] { REQUIRE(backtrace(into, 4) == 4); });
      REQUIRE(addresses[3] == __builtin_return_address(0) && throws_through((relay)code));
    }
  }
}

int main() {
  after_inner_removals(map_code(COUNT * RELAY_STRIDE));
  void (*volatile call)(uint8_t *) = when_it_grows;
  call(map_code(4096));
}
