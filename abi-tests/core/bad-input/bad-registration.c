// Registered tables that are unterminated, unreadable or malformed, and calls that make no sense.
// RUN: %harness && %t %t.so registered
#include <assert.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "Inputs/specimen_tables.h"

void __register_frame_table(const void *tables);
void *__deregister_frame_info(const void *table);

static void register_only(uint64_t address) {
  entry_point = NULL;
  __register_frame(pointer_at(address));
}

static void register_list(const void *list) {
  entry_point = NULL;
  __register_frame_table(list);
}

static void unterminated(void) {
  EXPECT(CAUGHT, tables->fde.length += 4);
  EXPECT(CAUGHT, tables->fde.length += 2);
  EXPECT(CAUGHT, tables->terminator = 8);
  EXPECT(CAUGHT, tables->terminator = UINT32_MAX);
  EXPECT(CAUGHT, tables->fde.length -= 8, memset(pointer_at(unreadable - 12), 0xff, 12));
  EXPECT(CAUGHT, tables->fde.length += 4, entry_point = &tables->fde);

  // A list of tables that reaches unreadable memory before a null.
  const void **list = (const void **)fenced_pages(1) - 1;
  EXPECT(CAUGHT, list[0] = &tables->cie, register_list(list));
}

static void unreadable_tables(void) {
  const struct outcome nothing = ENDS(NO_TABLE);
  EXPECT(nothing, register_only(0));
  EXPECT(nothing, register_only(8));
  EXPECT(nothing, register_only(unreadable));
  EXPECT(nothing, register_only(unreadable - 2));
  EXPECT(nothing, register_only(UINT64_C(0x4141414141414141)));
  EXPECT(nothing, register_only(UINT64_MAX - 1));
  EXPECT(nothing, register_list(pointer_at(unreadable)));
  EXPECT(nothing, register_list((uint64_t[]){unreadable, 0}));
  EXPECT(nothing, tables->fde.size = UINT64_C(1) << 63);

  // A page that was readable for one registration need not be for the next.
  uint8_t *page = fenced_pages(1) - PAGE_BYTES;
  EXPECT(CAUGHT, __register_frame(page), __deregister_frame(page),
         mprotect(page, PAGE_BYTES, PROT_NONE), __register_frame(page));
}

static void forbid_mapping(void) {
  setrlimit(RLIMIT_AS, &(struct rlimit){0, RLIM_INFINITY});
}

static void allow_mapping(void) {
  setrlimit(RLIMIT_AS, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY});
}

static void register_without_memory(void) {
  static const uint32_t empty_tables[1000]; // More than the static storage for handles holds.
  forbid_mapping();
  close(STDERR_FILENO);
  for (size_t i = 0; i < COUNT_OF(empty_tables); i++)
    __register_frame(pointer_at(address_of(&empty_tables[i])));
  __register_frame(&tables->cie);
  allow_mapping();
}

static void misuse(void) {
  EXPECT(CAUGHT, assert(__deregister_frame_info(&tables->cie) == NULL), __deregister_frame(NULL));
  EXPECT(CAUGHT, register_only(address_of(&tables->cie)), __deregister_frame(&tables->fde));
  EXPECT(ENDS(NO_TABLE), register_only(address_of(&tables->cie)), __deregister_frame(&tables->cie),
         __deregister_frame(&tables->cie));
  EXPECT(CAUGHT, register_only(address_of(&tables->cie)), __register_frame(&tables->cie),
         __deregister_frame(&tables->cie));

  EXPECT(ENDS(NO_TABLE), entry_point = NULL, register_without_memory());
  EXPECT(ENDS(NO_TABLE), register_only(unreadable - 4), register_without_memory());
  EXPECT(CAUGHT, register_without_memory(), __deregister_frame(&tables->cie));
}

void cases(void) {
  unterminated();
  unreadable_tables();
  misuse();
}
