// A cursor unwinds a module that only the program's own loader knows of.
//
// REQUIRES: x86_64
// RUN: %with_header -O1 %s %link_ours -o %t && %on_ours %t

#include <libunwind.h>
#include <link.h>

#include "Inputs/generated.h"

static struct generated *generated;
static int expected;

static int iterate(unw_iterate_phdr_callback_t callback, void *data) {
  const Elf64_Phdr headers[] = {{.p_type = PT_LOAD, .p_memsz = sizeof *generated},
                                {.p_type = PT_GNU_EH_FRAME,
                                 .p_vaddr = offsetof(struct generated, header),
                                 .p_memsz = sizeof generated->header}};
  struct dl_phdr_info module = {
      .dlpi_addr = (Elf64_Addr)generated, .dlpi_name = "", .dlpi_phdr = headers, .dlpi_phnum = 2};
  const int result = dl_iterate_phdr(callback, data);
  return result != 0 ? result : callback(&module, sizeof module, data);
}

static void walk(void) {
  unw_context_t context;
  unw_cursor_t cursor;
  unw_proc_info_t info;
  unw_getcontext(&context);
  REQUIRE(unw_init_local(&cursor, &context) == 0 && unw_step(&cursor) == 1);
  REQUIRE(unw_get_proc_info(&cursor, &info) == 0);
  REQUIRE(info.start_ip == (unw_word_t)generated->code[1] + (expected == 2 ? RETURN_OFFSET : 0));
  int frames = 2;
  while (unw_step(&cursor) > 0)
    frames++;
  REQUIRE(frames == expected && unw_backtrace2((void *[16]){0}, 16, &context, 0) == expected);
}

int main(void) {
  generated = generate();
  expected = unw_backtrace((void *[16]){0}, 16) + 2;
  unw_set_iterate_phdr_function(unw_local_addr_space, iterate);
  ((generated_function *)generated->code[1])(walk);
  expected = 2;
  unw_set_iterate_phdr_function(unw_local_addr_space, NULL);
  ((generated_function *)generated->code[1])(walk);
}
