/* Reads the input as an ELF file and as a JIT's image, and asks it everything that the tools do. */
#include <stdlib.h>

#include "abi-tests/fuzz/target.h"
#include "unwind/core/dwarf/rules.h"
#include "unwind/tools/elf/object.h"
#include "unwind/tools/elf/placed_image.h"

enum { MAX_QUERIES = 24 };

/* Whatever the reader hands out must be readable to its end. */
static void touch(const char *text) {
  for (const volatile char *at = text; at != NULL && *at != '\0'; at++)
    continue;
}

static void query(struct object *object, uint64_t address) {
  touch(object_section_name(object, address));
  struct symbol symbol;
  if (object_find_symbol(object, address, &symbol)) {
    assert(symbol.start <= address || symbol.start == address + 1);
    touch(symbol.name);
  }
  struct go_function function;
  if (go_find_function(&object->go, address, &function))
    assert(function.start <= address && function.frame_size <= INT32_MAX);
  struct fde fde;
  struct rules rules;
  if (object_find_fde(object, address, &fde) == UNCOIL_OK) {
    assert(fde_covers(&fde, address));
    dwarf_find_rules(&fde, address, &rules);
  }
}

static bool read_file(const uint8_t *data, size_t size) {
  const struct search_paths nowhere = {.debug_directories = ""};
  const char *error;
  struct object *object = object_from_bytes((struct span){data, size}, &nowhere, &error);
  assert((object == NULL) == (error != NULL));
  if (object == NULL)
    return false;
  const struct elf *elf = &object->elf;
  object_load(object);
  touch(build_id_text(&object->arena, object->build_id));

  query(object, elf->header.e_entry);
  Elf64_Shdr section;
  for (size_t i = 0; i < MAX_QUERIES && elf_section(elf, i, &section); i++)
    query(object, section.sh_addr + section.sh_size / 2);
  for (size_t i = 0; i < MAX_QUERIES && i < object->symbols.count; i++)
    query(object, object->symbols.at[i].start + i % 3);

  Elf64_Dyn entry;
  for (size_t i = 0; i < MAX_QUERIES && elf_dynamic(elf, i, &entry); i++)
    touch(elf_dynamic_string(elf, entry.d_un.d_val));
  const struct elf_symbols symbols = elf_dynamic_symbols(elf);
  Elf64_Sym symbol;
  elf_find_symbol(&symbols, "main", &symbol);
  touch(object->problems);
  object_close(object);
  return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  input_was_refused = !read_file(data, size);
  uint8_t *image = memcpy(malloc(size + (size == 0)), data, size);
  assert(image_place(image, size) == !input_was_refused);
  read_file(image, size);
  free(image);
  return 0;
}
