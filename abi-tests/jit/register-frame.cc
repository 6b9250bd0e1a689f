// libgcc's registration calls, in both styles and every form.
// RUN: %cxx -O1 %include %s %link -o %t
// RUN: %unwound %t | FileCheck %s
// RUN: %preloaded UNCOIL_CACHE=off %t | FileCheck %s
#include "Inputs/tables.h"

#include <initializer_list>
#include <new>
#include <unwind.h>

enum { COUNT = 70 };
static uint8_t *code;
static Section<COUNT> section;

static uint8_t *function(size_t i) {
  return code + i * RELAY_STRIDE;
}

static int count_working() {
  int count = 0;
  for (size_t i = 0; i < 2 * COUNT; i++) {
    if (fde_of(function(i)) != nullptr) {
      REQUIRE(throws_through((relay)function(i)));
      count++;
    }
  }
  return count;
}

// Prints how many functions work before and after.
template <typename Undo> static void report(const char *title, Undo undo) {
  const int registered = count_working();
  undo();
  printf("%s: %d, then %d\n", title, registered, count_working());
}

static void whole_sections() {
  __register_frame(&section);
  report("section", [] { __deregister_frame(&section); }); // CHECK: section: 70, then 0

  struct {
    RelayFde fde;
    Cie cie;
    uint32_t terminator = 0;
  } cie_last;
  cie_last.fde.describe(cie_last.cie, (uintptr_t)write_relay(function(COUNT), 8), 8);
  __register_frame(&cie_last);
  report("CIE last", [&] { __deregister_frame(&cie_last); }); // CHECK-NEXT: CIE last: 1, then 0

  uint32_t empty = 0;
  __register_frame(&empty);
  report("empty", [&] { __deregister_frame(&empty); }); // CHECK-NEXT: empty: 0, then 0
}

// Each FDE of one section in turn, as for LLVM's libunwind. An FDE lasts exactly as long as its own
// registration, whatever the order in which they come and go.
static void each_fde() {
  uint32_t order[COUNT];
  for (unsigned seed = 0; seed < 12; seed++) {
    for (uint32_t i = 0; i < COUNT; i++)
      order[i] = seed % 3 == 1 ? COUNT - 1 - i : i;
    if (seed % 3 == 2)
      shuffle(order, COUNT, seed);
    for (uint32_t i : order)
      __register_frame(&section.fdes[i]);
    if (seed >= 3)
      shuffle(order, COUNT, seed + 100);
    for (int gone = 0; gone < COUNT; gone++) {
      REQUIRE(count_working() == COUNT - gone);
      REQUIRE(fde_of(function(order[gone])) == &section.fdes[order[gone]]);
      __deregister_frame(&section.fdes[order[gone]]);
      REQUIRE(fde_of(function(order[gone])) == nullptr);
    }
  }
  puts("each FDE"); // CHECK-NEXT: each FDE
}

// libgcc's `struct object`, as callers allocate it, with a word to spare.
static void *object[7];

static void with_objects() {
  object[6] = object;
  __register_frame_info(&section, object);
  // CHECK-NEXT: info: 70, then 0
  report("info", [] { REQUIRE(__deregister_frame_info(&section) == object); });
  REQUIRE(__deregister_frame_info(&section) == nullptr);

  static Section<COUNT> second;
  second.generate(function(COUNT));
  static void *list[] = {&second, &section, nullptr};
  __register_frame_table(list);
  report("table", [] { __deregister_frame(list); }); // CHECK-NEXT: table: 140, then 0
  __register_frame_info_table(list, object);
  // CHECK-NEXT: info_table: 140, then 0
  report("info_table", [] { REQUIRE(__deregister_frame_info(list) == object); });

  uint8_t *const text = code - 100, *const data = code + 5000;
  for (Encoding encoding : {FROM_TEXT, FROM_DATA}) {
    second.generate(function(COUNT), encoding, encoding == FROM_TEXT ? text : data);
    __register_frame_info_bases(&second, object, text, data);
    EhBases bases;
    REQUIRE(_Unwind_Find_FDE(function(COUNT), &bases) && bases.text == text && bases.data == data);
    report("info_bases", [] { REQUIRE(__deregister_frame_info_bases(&second) == object); });
    __register_frame_info_table_bases(list, object, text, data);
    report("info_table_bases", [] { REQUIRE(__deregister_frame_info_bases(list) == object); });
  }
  // CHECK-NEXT: info_bases: 70, then 0
  // CHECK-NEXT: info_table_bases: 140, then 0
  // CHECK-NEXT: info_bases: 70, then 0
  // CHECK-NEXT: info_table_bases: 140, then 0
  REQUIRE(object[6] == object);
}

static void rewritten_in_place() {
  static Section<1> table;
  for (uint8_t frame : {8, 40, 24}) {
    table.fdes[0].describe(table.cie, (uintptr_t)write_relay(function(COUNT), frame), frame);
    __register_frame(&table);
    REQUIRE(throws_through((relay)function(COUNT)));
    REQUIRE(uncoil_jit_commit(uncoil_jit_begin("f"), function(COUNT), 1) == UNCOIL_OVERLAP);
    __deregister_frame(&table);
  }
  puts("rewritten"); // CHECK-NEXT: rewritten
}

// Those who register FDEs one by one have no reason to put a terminator after the last.
static void unterminated() {
  uint8_t *pages = map_code(8192);
  REQUIRE(mprotect(pages + 4096, 4096, PROT_NONE) == 0);
  RelayFde *fde = (RelayFde *)(pages + 4096) - 1;
  fde->describe(*new (pages) Cie, (uintptr_t)write_relay(function(COUNT), 8), 8);
  __register_frame(fde);
  // CHECK-NEXT: unterminated: 1, then 0
  report("unterminated", [&] { __deregister_frame(fde); });
}

// What was cached from a table gives way to a newer one, and holds again once that has gone.
static void overlapping() {
  static Section<1> tables[4];
  const uint8_t frames[] = {8, 40, 24, 56};
  for (int i : {0, 1, 2, 3}) {
    tables[i].fdes[0].describe(tables[i].cie, (uintptr_t)function(COUNT), frames[i]);
    __register_frame(&tables[i]);
    for (int round = 0; round < 3; round++)
      REQUIRE(throws_through(write_relay(function(COUNT), frames[i])));
  }
  for (int gone : {1, 3, 2}) {
    __deregister_frame(&tables[gone]);
    for (int round = 0; round < 3; round++)
      REQUIRE(throws_through(write_relay(function(COUNT), frames[gone == 1   ? 3
                                                                 : gone == 3 ? 2
                                                                             : 0])));
  }
  // CHECK-NEXT: overlapping: 1, then 0
  report("overlapping", [] { __deregister_frame(&tables[0]); });
}

// A JIT writes new FDEs over those of an earlier use of its buffer, and registers each in turn.
static void over_stale_fdes() {
  for (size_t i = 0; i < COUNT; i++) {
    section.fdes[i].describe(section.cie, (uintptr_t)write_relay(function(COUNT + i), 8), 8);
    __register_frame(&section.fdes[i]);
    REQUIRE(fde_of(function(COUNT + i)) == &section.fdes[i] && fde_of(function(i)) == nullptr);
  }
  // CHECK-NEXT: over stale FDEs: 70, then 0
  report("over stale FDEs", [] {
    for (RelayFde &fde : section.fdes)
      __deregister_frame(&fde);
  });
}

int main() {
  code = map_code(2 * COUNT * RELAY_STRIDE);
  section.generate(code);
  whole_sections();
  each_fde();
  with_objects();
  rewritten_in_place();
  unterminated();
  overlapping();
  over_stale_fdes();
}
