// Sections of many FDEs: in any order, with dead ones, growing, and sharing their range.
// RUN: %cxx -O1 -pthread %include %s %link -o %t && %unwound %t | FileCheck %s
#include "Inputs/tables.h"

#include <atomic>
#include <initializer_list>
#include <new>
#include <thread>

constexpr size_t COUNT = 3000, FAR = 8192;
static uint8_t *code;
static Section<COUNT> section;
static uint32_t order[COUNT];

static void describe(size_t i, uint8_t *function) {
  const uint8_t frame = 8 + 16 * (i % 5);
  section.fdes[i].describe(section.cie, (uintptr_t)write_relay(function, frame), frame);
}

static long resident_pages() {
  long pages = 0;
  FILE *file = fopen("/proc/self/statm", "r");
  REQUIRE(file != nullptr && fscanf(file, "%*d %ld", &pages) == 1);
  fclose(file);
  return pages;
}

static void in_any_order() {
  for (size_t stride : {size_t{32}, FAR}) {
    for (int how = 0; how < 3; how++) {
      for (uint32_t i = 0; i < COUNT; i++)
        order[i] = how == 1 ? COUNT - 1 - i : i;
      if (how == 2)
        shuffle(order, COUNT, 1);
      for (size_t i = 0; i < COUNT; i++)
        describe(i, code + order[i] * stride);
      __register_frame(&section);
      for (size_t i = COUNT; i-- > 0;) {
        uint8_t *function = code + order[i] * stride;
        REQUIRE(fde_of(function) == &section.fdes[i] && fde_of(function + 16) == nullptr);
        REQUIRE(i % 100 != 0 || throws_through((relay)function));
      }
      REQUIRE(uncoil_jit_commit(uncoil_jit_begin("f"), code + stride - 1, 2) == UNCOIL_OVERLAP);
      REQUIRE(throws_through(add_relay(code + 16, "between two FDEs", 24)));
      REQUIRE_OK(uncoil_jit_remove(code + 16));
      __deregister_frame(&section);
      REQUIRE(fde_of(code) == nullptr && fde_of(code + (COUNT - 1) * stride) == nullptr);
    }
  }
  puts("any order"); // CHECK: any order
}

static void spoil(RelayFde &fde, size_t how) {
  static Cie unknown_version;
  unknown_version.header[8] = 9;
  switch (how) {
  case 0: // The tombstones of linkers.
    fde.start = 0;
    break;
  case 1:
    fde.start = UINT64_MAX;
    break;
  case 2:
    fde.start = UINT64_MAX - 1;
    fde.size = 1;
    break;
  case 3:
    fde.size = 0;
    break;
  case 4:
    fde.size = UINT64_MAX;
    break;
  case 5:
    fde.cie_distance = 0x7ffffff0;
    break;
  default:
    fde.cie_distance = (uint32_t)((uintptr_t)&fde.cie_distance - (uintptr_t)&unknown_version);
  }
}

static void with_dead_fdes() {
  section.generate(code);
  for (size_t i = 0; i < COUNT; i += 2)
    spoil(section.fdes[i], i / 2 % 7);
  for (void *table : {(void *)&section, (void *)section.fdes}) {
    __register_frame(table);
    for (size_t i = COUNT; i-- > 0;)
      REQUIRE(fde_of(code + i * RELAY_STRIDE) == (i % 2 != 0 ? &section.fdes[i] : nullptr));
    __deregister_frame(table);
  }
  puts("dead FDEs"); // CHECK-NEXT: dead FDEs
}

static void with_one_fde_inside_another() {
  section.generate(code);
  section.fdes[0].size = 2 * COUNT * RELAY_STRIDE;
  __register_frame(&section);
  EhBases bases;
  REQUIRE(_Unwind_Find_FDE(code + COUNT * RELAY_STRIDE, &bases) == &section.fdes[0]);
  __deregister_frame(&section);
  puts("nested"); // CHECK-NEXT: nested
}

// Whether or not the JIT deregisters in between, memory grows by no more than a handle each time.
static void growing() {
  for (bool deregisters : {true, false}) {
    memset((void *)section.fdes, 0, sizeof section.fdes);
    const long before = resident_pages();
    for (size_t i = 0; i < COUNT; i++) {
      if (i != 0 && deregisters)
        __deregister_frame(&section);
      describe(i, code + i * RELAY_STRIDE);
      __register_frame(&section);
      REQUIRE(fde_of(code + i * RELAY_STRIDE) == &section.fdes[i]);
    }
    REQUIRE(resident_pages() - before < 100);
    for (size_t left = deregisters ? 1 : COUNT; left != 0; left--) {
      REQUIRE(fde_of(code) == &section.fdes[0]);
      __deregister_frame(&section);
    }
    REQUIRE(fde_of(code) == nullptr);
  }
  puts("growing"); // CHECK-NEXT: growing
}

// A frame between a table's functions does not keep that table alive, so its lookup must not read
// the table. That is why deregistering need not wait for anyone.
static void unread_under_a_neighbour() {
  section.generate(code);
  section.fdes[COUNT / 2] = section.fdes[COUNT / 2 + 1];
  section.fdes[COUNT / 2].cie_distance -= sizeof(RelayFde);
  uint8_t *neighbour = code + COUNT / 2 * RELAY_STRIDE;
  add_relay(neighbour, "neighbour", 8);
  void *copy = memcpy(map_code(sizeof section), &section, sizeof section);
  __register_frame(copy);
  REQUIRE(mprotect(copy, sizeof section, PROT_NONE) == 0);
  REQUIRE(throws_through((relay)neighbour) && fde_of(neighbour - RELAY_ALLOCATED - 1) == nullptr);
  __deregister_frame(copy);
  REQUIRE_OK(uncoil_jit_remove(neighbour));
  puts("unread"); // CHECK-NEXT: unread
}

// Registering again, or each FDE in turn, replaces ranges. No lookup may fall between old and new.
static void never_missing() {
  section.generate(code);
  __register_frame(section.fdes);
  std::atomic<bool> is_done{false};
  std::thread reader([&] {
    for (size_t i = 0; !is_done; i = (i + 7) % COUNT)
      REQUIRE(fde_of(code + i * RELAY_STRIDE) == &section.fdes[i]);
  });
  for (int i = 0; i < 1000; i++)
    __register_frame(section.fdes);
  for (uint32_t i : order)
    __register_frame(&section.fdes[i]);
  is_done = true;
  reader.join();
  puts("never missing"); // CHECK-NEXT: never missing
}

int main() {
  code = map_code(COUNT * FAR);
  in_any_order();
  with_dead_fdes();
  with_one_fde_inside_another();
  growing();
  unread_under_a_neighbour();
  never_missing();
}
