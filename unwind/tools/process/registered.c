#include "unwind/tools/process/registered.h"

#include "unwind/core/modules/uncoil_note.h"
#include "unwind/core/registry/code_search.h"
#include "unwind/jit/record.h"
#include "unwind/tools/process/module_headers.h"
#include "unwind/tools/process/module_object.h"
#include "unwind/tools/process/process_memory.h"

enum {
  MAX_NAME_BYTES = 64 * 1024,
  LONGEST_HEAD = 16, /* A record's 64-bit length, and its id. */
};

static void find_code_indexes(uncoil_process *process, struct module_map *map) {
  const struct memory memory = {process_read_or_files, process};
  struct arena scratch = {0};
  map->has_code_indexes = true;
  map->code_indexes = arena_allocate(&map->arena, map->modules.count, sizeof *map->code_indexes);
  for (size_t i = 0; map->code_indexes != NULL && i < map->modules.count; i++) {
    struct elf_note note;
    if (module_find_note(map->modules.at[i].item, &memory, &scratch, NOTE_NAME, NOTE_CODE_INDEX,
                         &note) &&
        elf_note_target(&note) != 0)
      map->code_indexes[map->code_index_count++] = elf_note_target(&note);
  }
  arena_release(&scratch);
}

/* Room for all that may be read around a record, in the process's `code_records`. What is not copied
   there is never touched, and so costs nothing. Empty if out of memory. */
static struct dwarf_section room_for(uncoil_process *process, const struct code *code) {
  const size_t size = (size_t)code->readable_before + code->readable_after;
  arena_release(&process->code_records);
  const uint8_t *room = arena_allocate(&process->code_records, size, 1);
  if (room == NULL)
    return (struct dwarf_section){0};
  return (struct dwarf_section){
      room, room + size, .bias = address_of(code->data) - code->readable_before - address_of(room)};
}

/* Copies the record at a target address to its place in `section`. */
static enum record_kind copy_record(uncoil_process *process, const struct dwarf_section *section,
                                    uint64_t address, struct record *record) {
  uint8_t *at = pointer_at(address_of(section_at(section, address)));
  if (at == NULL)
    return RECORD_MALFORMED;
  const size_t room = (size_t)(section->end - at);
  if (!process_read_or_files(process, address, at, room < LONGEST_HEAD ? room : LONGEST_HEAD))
    return RECORD_MALFORMED;
  const enum record_kind kind = dwarf_read_record(section, at, record);
  if ((kind != RECORD_FDE && kind != RECORD_CIE) ||
      !process_read_or_files(process, address, at, (size_t)(record->body.end - at)))
    return RECORD_MALFORMED;
  return dwarf_read_record(section, at, record);
}

bool registered_find(uncoil_process *process, uint64_t address, struct registered *found) {
  const struct memory memory = {process->source->read, process};
  struct module_map *map = &process->map;
  if (!map->has_code_indexes)
    find_code_indexes(process, map);
  for (size_t i = 0; i < map->code_index_count; i++) {
    struct found_code best;
    struct code_search search = {address, address + 1, ALL_CODE, .best = &best};
    if (code_index_search(&memory, map->code_indexes[i], &search)) {
      *found = (struct registered){code_kind_of(best.rank), best.code};
      return true;
    }
  }
  return false;
}

const char *registered_name(uncoil_process *process, const struct registered *found) {
  if (found->kind == CODE_TABLE || found->code.owner == NULL)
    return NULL;
  const uint64_t room = record_name_room(&found->code);
  arena_release(&process->code_name);
  return process_read_string(process, &process->code_name, address_of(found->code.owner),
                             room < MAX_NAME_BYTES ? room : MAX_NAME_BYTES);
}

uncoil_status registered_fde(uncoil_process *process, const struct registered *found,
                             uncoil_fde_location *location) {
  if (found->kind == CODE_PROVIDER)
    return UNCOIL_PROVIDER_FAILED;
  const struct code *code = &found->code;
  const struct dwarf_section section = room_for(process, code);
  if (section.begin == NULL)
    return UNCOIL_NO_MEMORY;
  struct record record;
  if (copy_record(process, &section, address_of(code->data), &record) != RECORD_FDE ||
      copy_record(process, &section, record.cie, &record) != RECORD_CIE)
    return UNCOIL_BAD_TABLE;
  *location = (uncoil_fde_location){section.begin, (size_t)(section.end - section.begin),
                                    code->readable_before,
                                    .section_address = section_address(&section, section.begin)};
  return UNCOIL_OK;
}
