#include "unwind/tools/elf/object_frames.h"

#include "unwind/tools/elf/compressed.h"
#include "unwind/tools/elf/object.h"

bool object_segment_at(const struct object *object, uint64_t address,
                       struct dwarf_section *segment) {
  Elf64_Phdr header;
  if (!elf_segment_at(&object->elf, address, &header))
    return false;
  const struct span bytes = elf_segment_bytes(&object->elf, &header);
  if (bytes.data == NULL)
    return false;
  *segment = (struct dwarf_section){.begin = bytes.data,
                                    .end = bytes.data + bytes.size,
                                    .bias = header.p_vaddr - address_of(bytes.data),
                                    .load_bias = -object->elf.relocated_by,
                                    .memory = &object->memory};
  return true;
}

/* Indexes the records from `first` on, as far as they are well formed. */
static void index_records(struct object *object, struct frame_table *frames, const uint8_t *first,
                          const char *name) {
  size_t count;
  frames->is_malformed = dwarf_count_fdes(&frames->section, first, &count) != UNCOIL_OK;
  if (frames->is_malformed)
    arena_add_line(&object->arena, &object->problems, "%s is malformed after %lu FDEs", name,
                   count);
  struct fde_pair *pairs = arena_allocate(&object->arena, dwarf_table_bytes(count), 1);
  if (pairs != NULL)
    frames->table = dwarf_build_table(&frames->section, first, pairs, count);
  else
    arena_add_line(&object->arena, &object->problems, "cannot read %s: out of memory", name);
}

/* What .eh_frame_hdr says. */
struct frame_header {
  bool is_malformed;
  uint64_t eh_frame; /* 0 if unknown. */
  struct fde_table table;
};

static struct frame_header read_frame_header(const struct object *object) {
  Elf64_Phdr segment;
  struct dwarf_section section;
  struct frame_header header = {0};
  if (elf_find_segment(&object->elf, PT_GNU_EH_FRAME, &segment) &&
      elf_bytes_at(&object->elf, segment.p_vaddr).size != 0 &&
      object_segment_at(object, segment.p_vaddr, &section) &&
      !dwarf_read_header(&section, segment.p_vaddr, &header.eh_frame, &header.table))
    return (struct frame_header){.is_malformed = true};
  return header;
}

struct eh_frame object_eh_frame(const struct object *object) {
  const struct elf *elf = &object->elf;
  struct eh_frame frames = {.count = UINT64_MAX};
  Elf64_Shdr section;
  if (!elf_find_section(elf, ".eh_frame", &section)) {
    const struct frame_header header = read_frame_header(object);
    section = (Elf64_Shdr){.sh_addr = header.eh_frame, .sh_size = UINT64_MAX};
    if (header.table.pairs != NULL)
      frames.count = header.table.count;
  }
  struct span records = span_up_to(elf_bytes_at(elf, section.sh_addr), 0, section.sh_size);
  if (elf->segments.size == 0) { /* See placed_image.h. */
    records = elf_section_bytes(elf, &section);
    frames.section = (struct dwarf_section){.begin = records.data,
                                            .bias = section.sh_addr - address_of(records.data)};
  } else if (!object_segment_at(object, section.sh_addr, &frames.section)) {
    return (struct eh_frame){0};
  }
  if (section.sh_addr == 0 || section.sh_type == SHT_NOBITS || records.size == 0)
    return (struct eh_frame){0};
  frames.first = records.data;
  frames.section.end = records.data + records.size;
  return frames;
}

static void load_eh_frame(struct object *object, struct frame_table *frames) {
  const struct frame_header header = read_frame_header(object);
  if (header.is_malformed)
    arena_add_line(&object->arena, &object->problems, ".eh_frame_hdr is malformed");
  if (header.table.pairs != NULL && object_segment_at(object, header.eh_frame, &frames->section)) {
    frames->table = header.table;
    return;
  }
  const struct eh_frame records = object_eh_frame(object);
  frames->section = records.section;
  if (records.first != NULL)
    index_records(object, frames, records.first, ".eh_frame");
}

static void load_debug_frame(struct object *object, struct frame_table *frames,
                             const struct elf *elf, uint64_t shift) {
  Elf64_Shdr section;
  if (!elf_find_section(elf, ".debug_frame", &section) &&
      !elf_find_section(elf, ".zdebug_frame", &section))
    return;
  struct span contents;
  const char *error = section_contents(elf, &section, &object->arena, &contents);
  if (error != NULL)
    arena_add_line(&object->arena, &object->problems, "cannot read .debug_frame: %s", error);
  if (contents.data == NULL)
    return;
  frames->section = (struct dwarf_section){.begin = contents.data,
                                           .end = contents.data + contents.size,
                                           .load_bias = shift,
                                           .is_debug_frame = true};
  index_records(object, frames, contents.data, ".debug_frame");
}

enum { TABLE_COUNT = 3 };

/* The tables in order of preference. */
static const struct frame_table *loaded_table(struct object *object, size_t index) {
  struct frame_table *const tables[TABLE_COUNT] = {&object->eh_frame, &object->debug_frame,
                                                   &object->separate_debug_frame};
  struct frame_table *frames = tables[index];
  if (frames->is_loaded)
    return frames;
  frames->is_loaded = true;
  if (frames == &object->eh_frame)
    load_eh_frame(object, frames);
  else if (frames == &object->debug_frame)
    load_debug_frame(object, frames, &object->elf, 0);
  else if (object_debug_file(object) != NULL)
    load_debug_frame(object, frames, &object->debug.elf, object->debug.shift);
  return frames;
}

void object_load_frames(struct object *object) {
  for (size_t i = 0; i < TABLE_COUNT; i++)
    loaded_table(object, i);
}

uncoil_status object_find_fde(struct object *object, uint64_t address, struct fde *fde) {
  bool met_malformed = false;
  for (size_t i = 0; i < TABLE_COUNT; i++) {
    const struct frame_table *frames = loaded_table(object, i);
    const uncoil_status status = dwarf_search_table(&frames->table, &frames->section, address, fde);
    if (status == UNCOIL_OK)
      return UNCOIL_OK;
    met_malformed |= status == UNCOIL_BAD_TABLE || frames->is_malformed;
  }
  return met_malformed ? UNCOIL_BAD_TABLE : UNCOIL_NO_TABLE;
}
