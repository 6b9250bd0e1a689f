#include "unwind/jit/gdb.h"

#include <elf.h>
#include <string.h>

#include "unwind/jit/store.h"

struct gdb_function *gdb_describe(const uncoil_jit_builder *builder, uint64_t start,
                                  uint64_t size) {
  const size_t instructions_size = builder->frame.instructions.size;
  uint8_t storage[256];
  struct writer parts = writer_in(storage, sizeof storage);
  parts.heap = &store_heap;
  put_bytes(&parts, &builder->frame.instructions);
  put_line_table(&parts, &builder->lines, start, size);
  const size_t line_table_size = parts.size - instructions_size;
  put_string(&parts, builder->name);
  struct gdb_function *function = parts.failed ? NULL : store_take(sizeof *function + parts.size);
  if (function != NULL) {
    *function =
        (struct gdb_function){.start = start,
                              .size = size,
                              .line_table = function->parts + instructions_size,
                              .name = (char *)function->parts + instructions_size + line_table_size,
                              .instructions_size = (uint32_t)instructions_size,
                              .line_table_size = (uint32_t)line_table_size};
    memcpy(function->parts, parts.data, parts.size);
  }
  writer_free(&parts);
  return function;
}

/* The sections that have contents, by their numbers. One for each symbol follows them: GDB looks
   addresses up by section, and a batch's functions may have anything between them. */
enum section { SYMBOLS = 1, NAMES, FRAMES, ABBREVIATIONS, UNITS, LINES, FIRST_PLACE };

struct image {
  struct writer section[FIRST_PLACE];
  struct writer places; /* The headers of the sections after those. */
  uint32_t code_name;
};

static uint32_t add_name(struct image *image, const char *name) {
  const size_t offset = image->section[NAMES].size;
  put_string(&image->section[NAMES], name);
  return (uint32_t)offset;
}

static void begin_image(struct image *image) {
  *image = (struct image){.places.heap = &store_heap};
  for (enum section i = SYMBOLS; i < FIRST_PLACE; i++)
    image->section[i].heap = &store_heap;
  add_name(image, "");
  image->code_name = add_name(image, ".text");
  put_block(&image->section[SYMBOLS], &(Elf64_Sym){0}, sizeof(Elf64_Sym));
}

static void add_symbol(struct image *image, const char *name, uint64_t start, uint64_t size) {
  const Elf64_Sym symbol = {.st_name = add_name(image, name),
                            .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                            .st_shndx =
                                (uint16_t)(FIRST_PLACE + image->places.size / sizeof(Elf64_Shdr)),
                            .st_value = start,
                            .st_size = size};
  const Elf64_Shdr place = {.sh_name = image->code_name,
                            .sh_type = SHT_NOBITS,
                            .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                            .sh_addr = start,
                            .sh_size = size,
                            .sh_addralign = 1};
  put_block(&image->section[SYMBOLS], &symbol, sizeof symbol);
  put_block(&image->places, &place, sizeof place);
}

/* The file is:  header | section headers | contents, with the symbols first to align them. */
static void end_image(struct writer *out, struct image *image) {
  static const char *const names[FIRST_PLACE] = {
      [NAMES] = ".strtab",     [SYMBOLS] = ".symtab",
      [FRAMES] = ".eh_frame",  [ABBREVIATIONS] = ".debug_abbrev",
      [UNITS] = ".debug_info", [LINES] = ".debug_line"};
  Elf64_Shdr headers[FIRST_PLACE] = {0};
  for (enum section i = SYMBOLS; i < FIRST_PLACE; i++)
    headers[i] = (Elf64_Shdr){
        .sh_name = add_name(image, names[i]), .sh_type = SHT_PROGBITS, .sh_addralign = 1};
  headers[NAMES].sh_type = SHT_STRTAB;
  headers[SYMBOLS].sh_type = SHT_SYMTAB;
  headers[SYMBOLS].sh_link = NAMES;
  headers[SYMBOLS].sh_info = 1; /* The first that is global. */
  headers[SYMBOLS].sh_entsize = sizeof(Elf64_Sym);

  const size_t headers_size = sizeof headers + image->places.size;
  size_t offset = sizeof(Elf64_Ehdr) + headers_size;
  for (enum section i = SYMBOLS; i < FIRST_PLACE; i++) {
    headers[i].sh_offset = offset;
    headers[i].sh_size = image->section[i].size;
    offset += headers[i].sh_size;
  }
  const Elf64_Ehdr header = {
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
      .e_type = ET_EXEC,
      .e_machine = ELF_MACHINE,
      .e_version = EV_CURRENT,
      .e_shoff = sizeof header,
      .e_ehsize = sizeof header,
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = (uint16_t)(headers_size / sizeof(Elf64_Shdr)),
      .e_shstrndx = NAMES};
  put_block(out, &header, sizeof header);
  put_block(out, headers, sizeof headers);
  put_bytes(out, &image->places);
  writer_free(&image->places);
  for (enum section i = SYMBOLS; i < FIRST_PLACE; i++) {
    put_bytes(out, &image->section[i]);
    writer_free(&image->section[i]);
  }
}

static const struct cie_plan plain_cie;

static void add_function(struct image *image, const struct gdb_function *function) {
  add_symbol(image, function->name, function->start, function->size);
  const struct fde_plan fde = {function->start, function->size, .instructions = function->parts,
                               .instructions_size = function->instructions_size};
  put_fde(&image->section[FRAMES], &plain_cie, image->section[FRAMES].size, &fde);
  if (function->line_table_size == 0)
    return;
  put_source_unit(&image->section[UNITS], function, image->section[LINES].size);
  put_block(&image->section[LINES], function->line_table, function->line_table_size);
}

void put_gdb_image(struct writer *out, const struct gdb_function *functions) {
  struct image image;
  begin_image(&image);
  put_cie(&image.section[FRAMES], &plain_cie);
  put_abbreviations(&image.section[ABBREVIATIONS]);
  for (const struct gdb_function *function = functions; function != NULL; function = function->next)
    add_function(&image, function);
  end_image(out, &image);
}
