#include "unwind/tools/process/core.h"

#include <errno.h>
#include <sys/procfs.h>

#include "unwind/tools/elf/newer_numbers.h"
#include "unwind/tools/process/core_expand.h"

enum { AUXILIARY_TYPE_LIMIT = 256 };

struct core {
  struct span mapping; /* What to unmap on closing. */
  struct elf elf;
  struct ranges memory; /* Each item is the first of that range's bytes. */
  struct ranges data;   /* What was not executable, whether or not its bytes are here. */
};

static bool read_core(void *data, uint64_t address, void *out, size_t size) {
  const struct core *core = ((const uncoil_process *)data)->state;
  for (size_t done = 0, piece; done < size; done += piece) {
    const struct range *range = ranges_find(&core->memory, address + done);
    if (range == NULL)
      return false;
    const uint64_t left = range->end - (address + done);
    piece = left < size - done ? left : size - done;
    memcpy((uint8_t *)out + done, (const uint8_t *)range->item + (address + done - range->start),
           piece);
  }
  return true;
}

/* NT_FILE: a count, the size of a page, a range for each file, and then all their names. */
static bool add_mapped_files(const struct core *core, struct module_map *map, struct span note) {
  struct {
    uint64_t count, page_size;
  } header;
  struct {
    uint64_t start, end, first_page;
  } range;
  if (!span_read(note, 0, &header, sizeof header) || header.count > note.size / sizeof range)
    return true;
  const struct span ranges = span_part(note, sizeof header, header.count * sizeof range);
  uint64_t name_at = sizeof header + ranges.size;
  for (size_t i = 0; span_item(ranges, i, &range, sizeof range); i++) {
    const char *path = span_string(note, name_at);
    if (path == NULL)
      break;
    const struct mapping mapping = {.offset = range.first_page * header.page_size,
                                    .path = path,
                                    .is_data = ranges_find(&core->data, range.start) != NULL};
    if (!map_add_mapping(map, range.start, range.end, mapping))
      return false;
    name_at += strlen(path) + 1;
  }
  return true;
}

/* The vector around the entries at `offset`, if they are those of the program headers. */
static struct span vector_around(struct span memory, size_t offset) {
  Elf64_auxv_t entries[3];
  if (!span_read(memory, offset, entries, sizeof entries) || entries[0].a_type != AT_PHDR ||
      entries[1].a_type != AT_PHENT || entries[1].a_un.a_val != sizeof(Elf64_Phdr) ||
      entries[2].a_type != AT_PHNUM)
    return (struct span){0};
  while (span_read(memory, offset - sizeof *entries, entries, sizeof *entries) &&
         entries->a_type != AT_NULL && entries->a_type < AUXILIARY_TYPE_LIMIT)
    offset -= sizeof *entries;
  return span_up_to(memory, offset, UINT64_MAX);
}

/* Valgrind writes no note for the auxiliary vector. The process's own is still near the top of its
   first stack, which is usually the highest memory. */
static struct span find_vector_on_stack(const struct core *core) {
  size_t budget = core->elf.file.size / sizeof(uint64_t); /* Segments may share their bytes. */
  for (size_t i = core->memory.count; i-- > 0;) {
    const struct range *range = &core->memory.at[i];
    const struct span memory = {range->item, range->end - range->start};
    for (size_t word = memory.size / sizeof(uint64_t); word-- > 0 && budget != 0; budget--) {
      const struct span vector = vector_around(memory, word * sizeof(uint64_t));
      if (vector.size != 0)
        return vector;
    }
  }
  return (struct span){0};
}

static bool survey_core(uncoil_process *process, struct module_map *map, uncoil_error *error) {
  const struct core *core = process->state;
  struct elf_note note;
  map_set_auxiliary(map, elf_find_note(&core->elf, "CORE", NT_AUXV, &note)
                             ? note.content
                             : find_vector_on_stack(core));
  return !elf_find_note(&core->elf, "CORE", NT_FILE, &note) ||
         add_mapped_files(core, map, note.content) || report_error(error, ENOMEM, "out of memory");
}

static void close_core(uncoil_process *process) {
  span_unmap_file(&((struct core *)process->state)->mapping);
}

static bool index_memory(uncoil_process *process, struct core *core) {
  uint64_t full_size = 0;
  Elf64_Phdr segment;
  for (size_t i = 0; elf_segment(&core->elf, i, &segment); i++) {
    if (segment.p_filesz != 0 && segment.p_offset + segment.p_filesz > full_size)
      full_size = segment.p_offset + segment.p_filesz;
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) == 0 &&
        !ranges_add(&core->data, &process->arena, segment.p_vaddr,
                    segment.p_vaddr + segment.p_memsz, NULL))
      return false;
    const struct span bytes = elf_segment_bytes(&core->elf, &segment);
    if (segment.p_type == PT_LOAD && bytes.size != 0 &&
        !ranges_add(&core->memory, &process->arena, segment.p_vaddr, segment.p_vaddr + bytes.size,
                    pointer_at(address_of(bytes.data))))
      return false;
  }
  if (full_size > core->elf.file.size)
    process->problems =
        arena_format(&process->arena, "the core is truncated: it has %lu of %lu bytes",
                     core->elf.file.size, full_size);
  return ranges_sort(&core->memory) && ranges_sort(&core->data);
}

/* A thread's first note, and those after it. */
struct thread_notes {
  struct elf_prstatus status;
  struct span rest;
};

static bool read_register_set(const void *data, uint32_t type, void *out, size_t size) {
  const struct thread_notes *notes = data;
  struct elf_note note = {
      .content = {(const uint8_t *)&notes->status.pr_reg, sizeof notes->status.pr_reg}};
  struct span rest = notes->rest;
  return (type == NT_PRSTATUS || elf_take_note(&rest, 0, "LINUX", type, &note)) &&
         note.content.size == size && span_read(note.content, 0, out, size);
}

/* The thread that took the signal comes first, and only the main thread's name is recorded. */
static bool add_thread(uncoil_process *process, const struct thread_notes *notes,
                       const struct elf_prpsinfo *summary) {
  const size_t count = process->thread_count++;
  process->threads = arena_grow(&process->arena, process->threads, count, sizeof(uncoil_thread));
  if (process->threads == NULL)
    return false;
  const struct elf_prstatus *status = &notes->status;
  uncoil_thread *thread = &process->threads[count];
  *thread = (uncoil_thread){.id = status->pr_pid, .signal = count == 0 ? status->pr_cursig : 0};
  thread_set_registers(thread, &(struct register_sets){read_register_set, notes});
  if (status->pr_pid == summary->pr_pid)
    thread->name = arena_copy_text(&process->arena, summary->pr_fname, sizeof summary->pr_fname);
  return true;
}

static bool read_threads(uncoil_process *process, const struct core *core) {
  struct elf_note note;
  struct elf_prpsinfo summary = {0};
  if (elf_find_note(&core->elf, "CORE", NT_PRPSINFO, &note))
    span_read(note.content, 0, &summary, sizeof summary);
  process->recorded = (struct identity){summary.pr_pid, summary.pr_uid, summary.pr_uid, 0};
  Elf64_Phdr segment;
  for (size_t i = 0; elf_segment(&core->elf, i, &segment); i++) {
    struct thread_notes notes = {.rest = elf_segment_bytes(&core->elf, &segment)};
    while (segment.p_type == PT_NOTE && elf_take_note(&notes.rest, 0, "CORE", NT_PRSTATUS, &note))
      if (span_read(note.content, 0, &notes.status, sizeof notes.status) &&
          !add_thread(process, &notes, &summary))
        return false;
  }
  return true;
}

static bool read_headers(uncoil_process *process, struct span file, uncoil_error *error) {
  struct core *core = process->state;
  const char *refusal = elf_parse(file, &core->elf);
  if (refusal != NULL)
    return report_error(error, ENOEXEC, "%s", refusal);
  if (core->elf.header.e_type != ET_CORE)
    return report_error(error, ENOEXEC, "an ELF file, but not a core");
  if (!index_memory(process, core) || !read_threads(process, core))
    return report_error(error, ENOMEM, "out of memory");
  if (process->thread_count == 0)
    return report_error(error, ENOEXEC,
                        core->elf.is_truncated
                            ? "the core is truncated before any thread's registers"
                            : "the core has no threads");
  return true;
}

uncoil_process *process_from_core(struct span file, const uncoil_process_options *options,
                                  uncoil_error *error) {
  static const struct source source = {read_core, survey_core, close_core};
  uncoil_process *process = process_begin(&source, sizeof(struct core), options, error);
  return process == NULL ? NULL
                         : process_finish(process, read_headers(process, file, error), error);
}

PUBLIC uncoil_process *uncoil_process_open_core(const char *path,
                                                const uncoil_process_options *options,
                                                uncoil_error *error) {
  struct span file;
  const char *refusal = span_map_file(path != NULL ? path : "", &file);
  if (refusal != NULL) {
    report_error(error, errno, "%s", refusal);
    return NULL;
  }
  const char *damage = NULL;
  if (!core_expand(path, &file, &damage, error))
    return NULL;
  uncoil_process *process = process_from_core(file, options, error);
  if (process == NULL) {
    span_unmap_file(&file);
    return NULL;
  }
  ((struct core *)process->state)->mapping = file;
  if (damage != NULL)
    arena_add_line(&process->arena, &process->problems, "%s", damage);
  return process;
}
