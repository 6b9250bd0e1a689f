#include "unwind/tools/process/registered.h"

#include "unwind/core/modules/uncoil_note.h"
#include "unwind/core/registry/code_index.h"
#include "unwind/jit/record.h"
#include "unwind/tools/process/module_headers.h"
#include "unwind/tools/process/module_object.h"
#include "unwind/tools/process/process_memory.h"

/* The index may be damaged, or change while it is read, so every search is bounded. */
enum {
  MAX_PENDING_LINKS = 128,
  MAX_VISITS = 1 << 16,
  MAX_ATTEMPTS = 4,
  MAX_NAME_BYTES = 64 * 1024
};

static void find_code_indexes(uncoil_process *process, struct module_map *map) {
  const struct memory memory = {process_read_or_files, process};
  struct arena scratch = {0};
  map->has_code_indexes = true;
  map->code_indexes = arena_allocate(&map->arena, map->modules.count, sizeof *map->code_indexes);
  for (size_t i = 0; map->code_indexes != NULL && i < map->modules.count; i++) {
    struct elf_note note;
    int32_t offset;
    if (module_find_note(map->modules.at[i].item, &memory, &scratch, NOTE_NAME, NOTE_CODE_INDEX,
                         &note) &&
        span_read(note.content, 0, &offset, sizeof offset))
      map->code_indexes[map->code_index_count++] = note.address + (uint64_t)(int64_t)offset;
  }
  arena_release(&scratch);
}

struct match {
  uint64_t rank; /* 0 until something is found. */
  struct registered found;
};

static void consider_entry(uncoil_process *process, uint64_t at, uint64_t address,
                           struct match *best) {
  struct code_entry entry;
  if (!process_read(process, at, &entry, sizeof entry) || entry.stamp == 0 ||
      address < entry.code.start || address >= entry.code.end)
    return;
  const enum code_kind kind = code_kind_of(entry.stamp);
  const uint64_t rank = entry.age | (uint64_t)(kind == CODE_PROVIDER) << 63;
  if (rank > best->rank)
    *best = (struct match){rank, {kind, entry.code}};
}

static struct match search_trie(uncoil_process *process, uint64_t root, uint64_t address) {
  struct match best = {0};
  uint64_t pending[MAX_PENDING_LINKS] = {root};
  size_t count = 1;
  for (size_t visits = 0; count > 0 && visits < MAX_VISITS; visits++) {
    const uint64_t link = pending[--count];
    struct code_node node;
    if ((link & CODE_LINK_IS_ENTRY) != 0) {
      consider_entry(process, link - CODE_LINK_IS_ENTRY, address, &best);
    } else if (link != 0 && count + 2 <= MAX_PENDING_LINKS &&
               process_read(process, link, &node, sizeof node)) {
      if (2 * address + 1 >= node.split)
        pending[count++] = node.child[1];
      if (node.low_reach > address)
        pending[count++] = node.child[0];
    }
  }
  return best;
}

static struct match search_index(uncoil_process *process, uint64_t at, uint64_t address) {
  struct code_index before, after;
  for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    if (!process_read(process, at, &before, sizeof before) || before.root == 0)
      break;
    const struct match best = search_trie(process, before.root, address);
    if (process_read(process, at, &after, sizeof after) && after.generation == before.generation)
      return best;
  }
  return (struct match){0};
}

bool registered_find(uncoil_process *process, uint64_t address, struct registered *found) {
  struct module_map *map = &process->map;
  if (!map->has_code_indexes)
    find_code_indexes(process, map);
  for (size_t i = 0; i < map->code_index_count; i++) {
    const struct match best = search_index(process, map->code_indexes[i], address);
    if (best.rank != 0) {
      *found = best.found;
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

/* Copies the record at a target address to its place in `section`. */
static enum record_kind copy_record(uncoil_process *process, const struct dwarf_section *section,
                                    uint64_t address, struct record *record) {
  uint8_t *at = pointer_at(address_of(section_at(section, address)));
  if (at == NULL)
    return RECORD_MALFORMED;
  const size_t room = (size_t)(section->end - at), longest_length = 12;
  if (!process_read_or_files(process, address, at, room < longest_length ? room : longest_length))
    return RECORD_MALFORMED;
  const enum record_kind kind = dwarf_read_record(section, at, record);
  if ((kind != RECORD_FDE && kind != RECORD_CIE) ||
      !process_read_or_files(process, address, at, (size_t)(record->body.end - at)))
    return RECORD_MALFORMED;
  return dwarf_read_record(section, at, record);
}

uncoil_status registered_fde(uncoil_process *process, const struct registered *found,
                             uncoil_fde_location *location) {
  if (found->kind == CODE_PROVIDER)
    return UNCOIL_PROVIDER_FAILED;
  const struct code *code = &found->code;
  const size_t size = (size_t)code->readable_before + code->readable_after;
  const uint64_t fde = address_of(code->data), first = fde - code->readable_before;
  /* What lies between the two records is never touched, and so costs nothing. */
  arena_release(&process->code_records);
  const uint8_t *copy = arena_allocate(&process->code_records, size, 1);
  if (copy == NULL)
    return UNCOIL_NO_MEMORY;
  const struct dwarf_section section = {copy, copy + size, .bias = first - address_of(copy)};
  struct record record;
  if (copy_record(process, &section, fde, &record) != RECORD_FDE ||
      copy_record(process, &section, record.cie, &record) != RECORD_CIE)
    return UNCOIL_BAD_TABLE;
  *location = (uncoil_fde_location){copy, size, code->readable_before, .section_address = first};
  return UNCOIL_OK;
}
