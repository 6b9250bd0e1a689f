#include "unwind/tools/cli/throws/frame_names.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "unwind/core/base/text.h"
#include "unwind/tools/cli/contents.h"

struct named_file {
  struct named_file *next;
  uint32_t reference;
  const struct recorded_file *recorded;
  const char *path, *opened_path;
  bool was_sought, knows_unwinder;
  enum unwinder_kind unwinder;
  struct object *object;
};

enum { NAME_BUCKETS = 1 << 16 };

struct known_frame {
  const struct known_frame *next;
  uint64_t frame;
  bool is_interrupted;
  struct frame_name name;
};

static struct named_file *file_of_frame(struct frame_namer *namer, uint64_t frame) {
  const uint32_t reference = (uint32_t)(frame >> FRAME_ITEM_SHIFT);
  struct named_file *file = namer->files;
  while (file != NULL && file->reference != reference)
    file = file->next;
  const struct recorded_item *item = snapshot_item(namer->snapshot, reference, ITEM_FILE);
  if (file != NULL || item == NULL ||
      (file = arena_allocate(&namer->arena, 1, sizeof *file)) == NULL)
    return file;
  *file = (struct named_file){namer->files, reference, (const struct recorded_file *)item->key,
                              .path = item_text(item, sizeof *file->recorded, &namer->arena)};
  return namer->files = file;
}

const char *module_of_frame(struct frame_namer *namer, uint64_t frame) {
  const struct named_file *file = file_of_frame(namer, frame);
  return file != NULL ? file->path : NULL;
}

static bool is_unchanged(const struct recorded_file *recorded, const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && status.st_ino == recorded->inode &&
         (uint64_t)status.st_size == recorded->size &&
         (uint64_t)status.st_mtim.tv_sec * 1000000000 + (uint64_t)status.st_mtim.tv_nsec ==
             recorded->modified;
}

static bool try_file(struct frame_namer *namer, struct named_file *file, const char *path,
                     const struct search_paths *paths) {
  const char *error;
  struct object *object = object_open(path, paths, &error);
  const struct recorded_file *recorded = file->recorded;
  const struct span id = span_up_to((struct span){recorded->build_id, sizeof recorded->build_id}, 0,
                                    recorded->build_id_size);
  if (object == NULL || !span_equal(id, span_up_to(object->build_id, 0, RECORDED_BUILD_ID_BYTES)) ||
      (id.size == 0 && !is_unchanged(recorded, path))) {
    object_close(object);
    return false;
  }
  object->path = file->path;
  file->object = object;
  file->opened_path = arena_format(&namer->arena, "%s", path);
  return true;
}

static struct object *object_of_file(struct frame_namer *namer, struct named_file *file) {
  if (file->was_sought)
    return file->object;
  file->was_sought = true;
  struct arena *arena = &namer->arena;
  const char *process = namer->process_directory;
  const struct search_paths paths = {
      .debug_directories = namer->debug_directories,
      .root = process != NULL ? arena_format(arena, "%s/root", process) : NULL};
  const char *const candidates[] = {
      listener_kept(namer->listener, file->reference),
      process != NULL ? arena_format(arena, "%s%s", paths.root, file->path) : NULL, file->path,
      process != NULL ? arena_format(arena, "%s/exe", process) : NULL};
  for (size_t i = 0; i < COUNT_OF(candidates); i++)
    if (candidates[i] != NULL && try_file(namer, file, candidates[i], &paths))
      break;
  return file->object;
}

struct object *object_of_frame(struct frame_namer *namer, uint64_t frame, uint64_t *address) {
  struct named_file *file = file_of_frame(namer, frame);
  *address = frame & (file != NULL ? (UINT64_C(1) << FRAME_ITEM_SHIFT) - 1 : ~FRAME_UNKNOWN);
  return file != NULL ? object_of_file(namer, file) : NULL;
}

bool frame_has_other_unwinder(struct frame_namer *namer, uint64_t frame) {
  struct named_file *file = file_of_frame(namer, frame);
  if (file == NULL || object_of_file(namer, file) == NULL)
    return false;
  if (!file->knows_unwinder)
    file->unwinder = carried_unwinder(file->object);
  file->knows_unwinder = true;
  return file->unwinder != UNWINDER_NONE && file->unwinder != UNWINDER_UNCOIL;
}

const char *demangled(const char *name, struct arena *arena) {
  char *plain = uncoil_demangle(name);
  if (plain == NULL)
    return name;
  const char *clone = strstr(plain, " [clone .");
  name = arena_copy_text(arena, plain, clone != NULL ? (size_t)(clone - plain) : strlen(plain));
  free(plain);
  return name;
}

static const char *copy_or_null(const char *text, struct arena *arena) {
  return text != NULL ? arena_format(arena, "%s", text) : NULL;
}

static bool is_mangled(const char *name) {
  return name != NULL && text_after(name, "_Z") != NULL;
}

/* Debug information gives libstdc++'s C functions the namespace that defines them. */
static const char *function_of(const uncoil_source_place *place) {
  const char *rest = place->function != NULL ? text_after(place->function, "__cxxabiv1::") : NULL;
  return rest != NULL ? rest : place->function;
}

static void add_source(struct frame_name *name, const uncoil_source_place *place,
                       struct arena *arena) {
  const struct frame_name whole = *name;
  for (; place != NULL && name != NULL; place = place->inlined_at) {
    *name = whole;
    /* Only a mangled name has the parameters. */
    if (place->inlined_at != NULL || is_mangled(place->function) ||
        (place->function != NULL && !is_mangled(whole.symbol)))
      name->symbol = copy_or_null(function_of(place), arena);
    name->function = name->symbol != NULL ? demangled(name->symbol, arena) : NULL;
    name->file = copy_or_null(place->file, arena);
    name->line = place->line;
    struct frame_name *outer =
        place->inlined_at != NULL ? arena_allocate(arena, 1, sizeof *outer) : NULL;
    name->inlined_at = outer;
    name = outer;
  }
}

static void fill_code_name(struct frame_namer *namer, uint32_t reference, struct frame_name *name) {
  const struct recorded_item *item = snapshot_item(namer->snapshot, reference, ITEM_CODE);
  if (item == NULL)
    return;
  const struct recorded_code *code = (const void *)item->key;
  name->is_generated = true;
  name->address = code->address;
  name->symbol = namer->listener != NULL
                     ? listener_kept(namer->listener, reference)
                     : name_code(&namer->code_namer, code, false, &namer->arena);
  name->function = name->symbol != NULL ? demangled(name->symbol, &namer->arena) : NULL;
}

static void fill_name(struct frame_namer *namer, uint64_t frame, bool is_interrupted,
                      struct frame_name *name) {
  const struct named_file *file = file_of_frame(namer, frame);
  struct object *object = object_of_frame(namer, frame, &name->address);
  name->module = file != NULL ? file->path : NULL;
  fill_code_name(namer, (uint32_t)(frame >> FRAME_ITEM_SHIFT), name);
  if (object == NULL)
    return;
  const uint64_t inside = name->address - (is_interrupted ? 0 : 1);
  struct symbol symbol;
  struct fde fde;
  if (object_find_symbol(object, inside, &symbol))
    name->function = demangled(name->symbol = symbol.name, &namer->arena);
  if (object_find_fde(object, inside, &fde) == UNCOIL_OK) {
    name->is_signal_frame = fde.is_signal_frame;
    name->has_bare_personality = fde.personality != 0 && fde.lsda == 0;
  }
  namer->reader.wants_exact_lines = true;
  if (libdw_load() == NULL)
    add_source(name, line_reader_find(&namer->reader, object, &file->opened_path, 1, inside),
               &namer->arena);
}

static const struct known_frame *find_known(const struct frame_namer *namer, uint64_t frame,
                                            bool is_interrupted) {
  const struct known_frame *known =
      namer->names != NULL ? namer->names[mix_hash(0, frame) % NAME_BUCKETS] : NULL;
  while (known != NULL && (known->frame != frame || known->is_interrupted != is_interrupted))
    known = known->next;
  return known;
}

bool frame_is_named(const struct frame_namer *namer, uint64_t frame) {
  return find_known(namer, frame, false) != NULL;
}

const struct frame_name *name_frame(struct frame_namer *namer, uint64_t frame,
                                    bool is_interrupted) {
  static const struct frame_name nameless;
  const struct known_frame *found = find_known(namer, frame, is_interrupted);
  if (found != NULL)
    return &found->name;
  namer->has_refused |= namer->is_closed;
  if (namer->names == NULL)
    namer->names = arena_allocate(&namer->arena, NAME_BUCKETS, sizeof(void *));
  struct known_frame *known = namer->is_closed || namer->names == NULL
                                  ? NULL
                                  : arena_allocate(&namer->arena, 1, sizeof *known);
  if (known == NULL)
    return &nameless;
  struct known_frame **bucket = &namer->names[mix_hash(0, frame) % NAME_BUCKETS];
  *known = (struct known_frame){.next = *bucket, .frame = frame, .is_interrupted = is_interrupted};
  fill_name(namer, frame, is_interrupted, &known->name);
  *bucket = known;
  namer->name_count++;
  return &known->name;
}

void add_naming_problems(const struct frame_namer *namer, struct arena *arena, const char **lines) {
  if (namer->names != NULL && libdw_load() != NULL)
    arena_add_line(arena, lines, "%s", libdw_load());
  if (namer->listener != NULL && namer->listener->has_skipped_code)
    arena_add_line(arena, lines, "some generated code has no name: there was too much to look up");
  for (const struct named_file *file = namer->files; file != NULL; file = file->next) {
    if (file->was_sought && file->object == NULL)
      arena_add_line(arena, lines, "%s: no names, since the file is unreadable, gone or changed",
                     file->path);
    const char *rest = file->object != NULL ? file->object->problems : NULL;
    for (const char *line; (line = arena_take_item(arena, &rest, "\n")) != NULL;)
      arena_add_line(arena, lines, "%s: %s", file->path, line);
  }
}
