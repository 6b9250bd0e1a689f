#include "unwind/tools/process/module_object.h"

#include "unwind/core/base/system.h"
#include "unwind/tools/elf/keep_errno.h"
#include "unwind/tools/process/process_memory.h"

enum { COMPARED_BYTES = 256 * 1024, MAX_VDSO_BYTES = 1024 * 1024 };
static const uint64_t max_image_bytes = UINT32_MAX;

size_t module_paths(const uncoil_process *process, const struct module_entry *module,
                    struct arena *arena, const char *paths[MAX_MODULE_PATHS]) {
  const char *path = module->shown.path, *proc = process->proc_directory;
  size_t count = 0;
  if (module->is_program && process->executable != NULL)
    paths[count++] = process->executable;
  /* /proc shows a path from the process's root if it has its own mounts, and from ours if not. */
  if (process->sysroot == NULL && process->paths.root != NULL)
    paths[count++] = arena_format(arena, "%s/%s", process->paths.root, path);
  if (process->sysroot != NULL)
    path = arena_format(arena, "%s%s%s", process->sysroot, path[0] == '/' ? "" : "/", path);
  paths[count++] = path;
  /* These reach a deleted file. The second takes CAP_SYS_ADMIN or CAP_CHECKPOINT_RESTORE. */
  if (proc != NULL && module->is_program)
    paths[count++] = arena_format(arena, "%s/exe", proc);
  if (proc != NULL && module->mapping != NULL)
    paths[count++] = arena_format(arena, "%s/map_files/%lx-%lx", proc, module->mapping->start,
                                  module->mapping->end);
  if (module->shown.is_deleted) /* In a core, that may really be how its name ends. */
    paths[count++] = arena_format(arena, "%s (deleted)", path);
  return count;
}

/* Debuggers and probes write breakpoints into code. */
static bool pieces_match(const uint8_t *loaded, struct span stored, uint64_t address,
                         bool is_code) {
  for (size_t i = 0; i < stored.size; i++)
    if (loaded[i] != stored.data[i] && !(is_code && is_breakpoint_byte(loaded[i], address + i)))
      return false;
  return true;
}

/* Compares what the process has of the read-only segments, but for the ELF header, which strip
   changes. Their beginnings will do, unless the file is known to have been replaced. */
static bool contents_match(uncoil_process *process, const struct module_entry *module,
                           const struct elf *file) {
  const uint64_t limit = module->shown.is_deleted ? UINT64_MAX : COMPARED_BYTES;
  Elf64_Phdr segment;
  for (size_t i = 0; elf_segment(file, i, &segment); i++) {
    const uint64_t address = module->shown.load_bias + segment.p_vaddr;
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) != 0 || address >= module->shown.end)
      continue;
    const struct span stored =
        span_up_to(elf_segment_bytes(file, &segment), 0, module->shown.end - address);
    const uint64_t first = address < module->shown.start ? module->shown.start - address
                           : segment.p_offset == 0       ? sizeof(Elf64_Ehdr)
                                                         : 0;
    uint8_t loaded[1024];
    for (size_t at = first; at < stored.size && at - first < limit;) {
      const struct span piece = span_up_to(stored, at, sizeof loaded - at % sizeof loaded);
      if (!process_read(process, address + at, loaded, piece.size))
        break;
      if (!pieces_match(loaded, piece, address + at, (segment.p_flags & PF_X) != 0))
        return false;
      at += piece.size;
    }
  }
  return true;
}

static const char *mismatch(uncoil_process *process, const struct module_entry *module,
                            const struct object *object, struct arena *arena) {
  if (module->build_id.size != 0 && !span_equal(module->build_id, object->build_id))
    return arena_format(arena, "not the file that was loaded: its build id is %s, not %s",
                        object->build_id.size != 0 ? build_id_text(arena, object->build_id)
                                                   : "missing",
                        module->shown.build_id);
  uint64_t start, loaded_start, end;
  Elf64_Phdr frames;
  /* A debug file has the build id too, and a prelinked copy has it at other addresses. */
  if (module->build_id.size != 0 && elf_extent(&object->elf, &start, &end) &&
      elf_extent(&module->headers, &loaded_start, &end) && start == loaded_start &&
      (!elf_find_segment(&object->elf, PT_GNU_EH_FRAME, &frames) || frames.p_filesz != 0))
    return NULL;
  return span_equal(module->headers.segments, object->elf.segments) &&
                 contents_match(process, module, &object->elf)
             ? NULL
             : "not the file that was loaded: its contents differ";
}

/* Sets `*refusal` to the most telling reason why no file would do. If one does, it is null unless
   one that the options named was passed over. */
static struct object *open_file(uncoil_process *process, const struct module_entry *module,
                                struct arena *arena, const char **refusal) {
  const char *paths[MAX_MODULE_PATHS];
  const size_t count = module_paths(process, module, arena, paths);
  *refusal = NULL;
  for (size_t i = 0; i < count; i++) {
    const char *error;
    struct object *object = object_open(paths[i], &process->paths, &error);
    if (object != NULL && (error = mismatch(process, module, object, arena)) == NULL) {
      if (paths[0] != process->executable && process->sysroot == NULL)
        *refusal = NULL;
      if (paths[i] != process->executable)
        object->path = arena_format(&object->arena, "%s", module->shown.path);
      return object;
    }
    if (*refusal == NULL && (paths[i] == process->executable || process->sysroot != NULL))
      *refusal = arena_format(arena, "%s: %s", paths[i], error);
    else if (*refusal == NULL && (object != NULL || paths[i] == module->shown.path))
      *refusal = module->shown.is_deleted ? "the file was deleted or replaced" : error;
    object_close(object);
  }
  return NULL;
}

/* The kernel maps the whole of the vDSO's file, which ends with its section headers. */
static struct span copy_vdso(uncoil_process *process, const struct module_entry *module) {
  Elf64_Ehdr header;
  if (!process_read(process, module->shown.start, &header, sizeof header) || header.e_shoff == 0 ||
      header.e_shoff > MAX_VDSO_BYTES)
    return (struct span){0};
  const size_t size = header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr);
  uint8_t *image = system_map(size);
  if (image != NULL && process_read_pages(process, module->shown.start, image, size) != size) {
    system_unmap(image, size);
    image = NULL;
  }
  return (struct span){image, size};
}

static bool holds_only_code(const struct elf *headers, const Elf64_Phdr *segment) {
  Elf64_Phdr frames;
  return (segment->p_flags & (PF_X | PF_W)) == PF_X && segment->p_offset != 0 &&
         elf_find_segment(headers, PT_GNU_EH_FRAME, &frames) &&
         frames.p_vaddr - segment->p_vaddr >= segment->p_memsz;
}

/* Lays the segments out as a file again, with program headers at its end that say what is there. */
static struct span copy_segments(uncoil_process *process, const struct module_entry *module) {
  const struct elf *headers = &module->headers;
  Elf64_Ehdr header = headers->header;
  Elf64_Phdr segment;
  for (size_t i = 0; elf_segment(headers, i, &segment); i++) {
    if (segment.p_type != PT_LOAD)
      continue;
    if (segment.p_offset > max_image_bytes || segment.p_filesz > max_image_bytes)
      return (struct span){0};
    if (segment.p_offset + segment.p_filesz > header.e_phoff)
      header.e_phoff = segment.p_offset + segment.p_filesz;
  }
  const size_t size = header.e_phoff + headers->segments.size;
  uint8_t *image = system_map(size);
  if (image == NULL)
    return (struct span){0};
  for (size_t i = 0; elf_segment(headers, i, &segment); i++) {
    if (segment.p_type == PT_LOAD)
      segment.p_filesz =
          holds_only_code(headers, &segment)
              ? 0
              : process_read_pages(process, segment.p_vaddr + module->shown.load_bias,
                                   image + segment.p_offset, segment.p_filesz);
    else if (segment.p_type == PT_NOTE || segment.p_type == PT_DYNAMIC)
      segment.p_filesz = segment.p_filesz < MAX_NOTE_BYTES ? segment.p_filesz : MAX_NOTE_BYTES;
    memcpy(image + header.e_phoff + i * sizeof segment, &segment, sizeof segment);
  }
  memcpy(image, &header, sizeof header);
  return (struct span){image, size};
}

static struct object *copy_memory(uncoil_process *process, const struct module_entry *module) {
  struct span image = module->is_vdso ? copy_vdso(process, module) : (struct span){0};
  if (image.data == NULL)
    image = copy_segments(process, module);
  const char *error;
  struct object *object = object_from_bytes(image, &process->paths, &error);
  if (object == NULL) {
    span_unmap_file(&image);
    return NULL;
  }
  object->mapping = image;
  object->elf.relocated_by = module->shown.load_bias;
  return object;
}

struct object *module_object(uncoil_process *process, struct module_map *map,
                             struct module_entry *module) {
  if (module->was_opened)
    return module->object;
  module->was_opened = true;
  const char *refusal = NULL;
  if (!module->is_vdso)
    module->object = open_file(process, module, &map->arena, &refusal);
  if (module->object == NULL) {
    module->object = copy_memory(process, module);
    if (refusal != NULL)
      module->problems = arena_format(&map->arena, "%s; using only what is in memory", refusal);
    return module->object;
  }
  if (refusal != NULL)
    arena_add_line(&map->arena, &module->problems, "ignored %s", refusal);
  if (module->is_unverified)
    arena_add_line(&map->arena, &module->problems,
                   "its first page is not in the core, so the file could not be checked");
  return module->object;
}

bool process_read_or_files(void *data, uint64_t address, void *out, size_t size) {
  KEEP_ERRNO;
  uncoil_process *process = data;
  if (process_read(process, address, out, size))
    return true;
  struct module_entry *module = map_module_at(&process->map, address);
  Elf64_Phdr segment;
  if (module == NULL ||
      !elf_segment_at(&module->headers, address - module->shown.load_bias, &segment) ||
      (segment.p_flags & PF_W) != 0)
    return false;
  const struct object *object = module_object(process, &process->map, module);
  return object != NULL &&
         span_read(elf_bytes_at(&object->elf, address - module->shown.load_bias), 0, out, size);
}
