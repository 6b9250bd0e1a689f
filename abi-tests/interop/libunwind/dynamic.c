// Code given to _U_dyn_register is unwound by its table, in both formats, until it is cancelled.
// The program is compiled with our header, and says the same on nongnu's library.
//
// REQUIRES: x86_64
// RUN: %with_header -O1 %s %link_ours -o %t
// RUN: %on_ours %t ours | FileCheck %s
// RUN: %on_ours UNCOIL_CACHE=off %t ours | FileCheck %s
// RUN: %on_ours LD_PRELOAD=%dropin %t ours | FileCheck %s
// RUN: if test -e %nongnu; then %t | FileCheck %s; fi

// CHECK:      offsets from the code: main+, function 0 to 15
// CHECK-NEXT: offsets from the code: main+, function 32 to 47
// CHECK-NEXT: offsets from the table: main+, function 0 to 15
// CHECK-NEXT: offsets from the table: main+, function 32 to 47
// CHECK-NEXT: named: stub+3

#include <libunwind.h>
#include <stdio.h>

#include "Inputs/generated.h"

static struct generated *generated;
static const char *title;

static unw_word_t offset_of(unw_word_t address) {
  return address - (unw_word_t)generated;
}

static void walk(void) {
  unw_context_t context;
  unw_cursor_t cursor;
  unw_proc_info_t info;
  unw_word_t ip;
  char name[32];
  void *addresses[3];
  unw_getcontext(&context);
  REQUIRE(unw_init_local(&cursor, &context) == 0 && unw_step(&cursor) == 1);
  REQUIRE(unw_get_proc_info(&cursor, &info) == 0 && unw_step(&cursor) == 1);
  REQUIRE(unw_get_proc_name(&cursor, name, sizeof name, &ip) == 0);
  REQUIRE(unw_get_reg(&cursor, UNW_REG_IP, &ip) == 0);
  REQUIRE(unw_backtrace(addresses, 3) == 3 && addresses[2] == (void *)ip);
  printf("%s: %s+, function %lu to %lu\n", title, name, offset_of(info.start_ip),
         offset_of(info.end_ip));
}

static void walk_no_further(void) {
  REQUIRE(unw_backtrace((void *[8]){0}, 8) == 2);
}

static int is_known(int function) {
  unw_proc_info_t info;
  return unw_get_proc_info_by_ip(unw_local_addr_space, (unw_word_t)generated->code[function] + 1,
                                 &info, NULL) == 0;
}

static unw_dyn_info_t info_for(int format, const void *base, const void *table, unw_word_t count) {
  return (unw_dyn_info_t){
      .start_ip = (unw_word_t)generated->code,
      .end_ip = (unw_word_t)generated->cie,
      .format = format,
      .u.rti = {.segbase = (unw_word_t)base, .table_len = count, .table_data = (unw_word_t)table}};
}

/* nongnu's library would crash, or lose its list. */
static void misuse(unw_dyn_info_t *good) {
  const int32_t wild[] = {0, INT32_MAX};
  unw_dyn_info_t bad[] = {info_for(UNW_INFO_FORMAT_IP_OFFSET, generated, NULL, UINT64_MAX),
                          info_for(UNW_INFO_FORMAT_IP_OFFSET, NULL, wild, 1),
                          info_for(99, NULL, NULL, 1)};
  for (int i = 0; i < 3; i++)
    _U_dyn_register(&bad[i]);
  REQUIRE(!is_known(0));
  _U_dyn_register(good);
  for (int i = 0; i < 6; i++)
    _U_dyn_cancel(&bad[(i + 1) % 3]);
  const unw_dyn_info_list_t *list = (const unw_dyn_info_list_t *)_U_dyn_info_list_addr();
  REQUIRE(is_known(0) && list->first == good && good->next == NULL);
  _U_dyn_cancel(good);
  REQUIRE(!is_known(0) && list->first == NULL);
}

int main(int count, char **arguments) {
  (void)arguments;
  generated = generate();
  const int32_t from_code[] = {0, distance(generated->cie, &generated->fdes[0]), FUNCTION_BYTES,
                               distance(generated->cie, &generated->fdes[1])};
  unw_dyn_info_t infos[] = {
      info_for(UNW_INFO_FORMAT_IP_OFFSET, generated->cie, from_code, 2),
      info_for(UNW_INFO_FORMAT_REMOTE_TABLE, &generated->header, generated->header.pairs, 2)};
  for (int format = 0; format < 2; format++) {
    title = format == 0 ? "offsets from the code" : "offsets from the table";
    if (count > 1)
      ((generated_function *)generated->code[0])(walk_no_further);
    _U_dyn_register(&infos[format]);
    for (int i = 0; i < 2; i++)
      ((generated_function *)generated->code[i])(walk);
    _U_dyn_cancel(&infos[format]);
    REQUIRE(!is_known(0) && !is_known(1));
  }

  unw_dyn_info_t stub = info_for(UNW_INFO_FORMAT_DYNAMIC, NULL, NULL, 0);
  stub.u.pi.name_ptr = (unw_word_t) "stub";
  _U_dyn_register(&stub);
  unw_context_t context;
  unw_cursor_t cursor;
  char name[8];
  unw_word_t offset;
  unw_getcontext(&context);
  context.uc_mcontext.gregs[REG_RIP] = (greg_t)generated->code[0] + 3;
  REQUIRE(unw_init_local2(&cursor, &context, UNW_INIT_SIGNAL_FRAME) == 0);
  REQUIRE(unw_get_proc_name(&cursor, name, 4, &offset) == -UNW_ENOMEM && strcmp(name, "stu") == 0);
  REQUIRE(unw_get_proc_name(&cursor, name, sizeof name, &offset) == 0 && is_known(0));
  printf("named: %s+%lu\n", name, offset);
  _U_dyn_cancel(&stub);
  if (count > 1)
    misuse(&infos[0]);
}
