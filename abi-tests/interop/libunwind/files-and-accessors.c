// The calls that nongnu 1.8 added, and the table of accessors.
//
// REQUIRES: x86_64
// RUN: rm -rf %t.d && mkdir %t.d && cd %t.d
// RUN: %with_header -O1 -no-pie -fno-pic -fcf-protection=none -Wl,-z,lazy %s %link_ours -o main
// RUN: ln -s main link
// RUN: %on_ours ./link "$(pwd -P)/main"

#include <fcntl.h>
#include <libunwind.h>
#include <limits.h>

#include "Inputs/generated.h"

static void check_file(unw_cursor_t *cursor, const char *expected) {
  char path[PATH_MAX], bytes[16];
  unw_word_t ip, offset, other;
  REQUIRE(unw_get_reg(cursor, UNW_REG_IP, &ip) == 0);
  REQUIRE(unw_get_elf_filename(cursor, path, sizeof path, &offset) == 0);
  REQUIRE(strcmp(path, expected) == 0);
  REQUIRE(pread(open(path, O_RDONLY), bytes, sizeof bytes, (off_t)offset) == sizeof bytes);
  REQUIRE(memcmp(bytes, (void *)ip, sizeof bytes) == 0);
  const unw_addr_space_t space = unw_local_addr_space;
  REQUIRE(unw_get_elf_filename_by_ip(space, ip, path, strlen(expected) + 1, &other, NULL) == 0);
  REQUIRE(other == offset);
  REQUIRE(unw_get_elf_filename_by_ip(space, ip, path, 3, &other, NULL) == -UNW_ENOMEM);
  REQUIRE(strlen(path) == 2);
  REQUIRE(unw_get_elf_filename_by_ip(space, 16, path, sizeof path, &other, NULL) == -UNW_ENOINFO);
}

static int find_in(const struct generated *code, const void *header, const uint8_t *ip,
                   unw_proc_info_t *info) {
  return unw_get_proc_info_in_range((unw_word_t)code->code, (unw_word_t)code->cie,
                                    (unw_word_t)header, sizeof code->header, 0, 0,
                                    unw_local_addr_space, (unw_word_t)ip, info, 0, NULL);
}

static void check_range(void) {
  const struct generated *code = generate();
  unw_proc_info_t info;
  REQUIRE(find_in(code, &code->header, code->code[1] + 3, &info) == 0);
  REQUIRE(info.start_ip == (unw_word_t)code->code[1] && info.end_ip == info.start_ip + 15);
  REQUIRE(find_in(code, &code->header, code->code[0] + 20, &info) == -UNW_ENOINFO);
  REQUIRE(find_in(code, &code->header, code->cie, &info) == -UNW_ENOINFO);
  REQUIRE(find_in(code, (void *)16, code->code[0], &info) == -UNW_EINVAL);
  REQUIRE(find_in(code, code->cie, code->code[0], &info) == -UNW_EINVAL);
}

static void check_accessors(unw_cursor_t *cursor) {
  const unw_addr_space_t space = unw_local_addr_space;
  const unw_accessors_t *use = unw_get_accessors(space);
  const unw_word_t own = (unw_word_t)check_accessors;
  unw_word_t word = 1, value = 2, start, end;
  char name[32];
  unw_proc_info_t info;
  REQUIRE(use->get_proc_name(space, own + 2, name, sizeof name, &value, NULL) == 0);
  REQUIRE(strcmp(name, "check_accessors") == 0 && value == 2);
  REQUIRE(use->find_proc_info(space, own, &info, 1, NULL) == 0 && info.start_ip == own);
  use->put_unwind_info(space, &info, NULL);
  REQUIRE(use->get_proc_ip_range(space, own + 2, &start, &end, NULL) == 0);
  REQUIRE(start == own && end == info.end_ip);
  REQUIRE(use->access_mem(space, (unw_word_t)&word, &value, 1, NULL) == 0 && word == 2);
  REQUIRE(use->access_mem(space, (unw_word_t)&start, &value, 0, NULL) == 0 && value == own);
  REQUIRE(use->access_mem(space, 16, &value, 0, NULL) == -UNW_EINVAL);
  REQUIRE(use->access_reg(space, UNW_REG_SP, &value, 0, cursor) == 0);
  REQUIRE(unw_get_reg(cursor, UNW_REG_SP, &word) == 0 && word == value);
  REQUIRE(use->get_dyn_info_list_addr(space, &value, NULL) == 0 &&
          value == _U_dyn_info_list_addr());
}

int main(int count, char **arguments) {
  unw_context_t context;
  unw_cursor_t cursor;
  unw_getcontext(&context);
  REQUIRE(count == 2 && unw_init_local(&cursor, &context) == 0 && !unw_is_plt_entry(&cursor));
  unw_cursor_t caller = cursor;
  REQUIRE(unw_step(&caller) == 1);
  check_file(&cursor, arguments[1]);
  check_range();
  check_accessors(&cursor);
  /* In a program that is not position-independent, a library function's address is its stub's. */
  REQUIRE(unw_set_reg(&cursor, UNW_REG_IP, (unw_word_t)getppid) == 0 && unw_is_plt_entry(&cursor));
  REQUIRE(unw_set_reg(&cursor, UNW_REG_IP, 16) == 0 && !unw_is_plt_entry(&cursor));
}
