/* Judges each file by where its throws go: to an unwinder of its own, or to the one it is bound to. */
#include "unwind/tools/cli/arrival.h"

static bool uses_shared_runtime(const struct library *file) {
  return linkage_imports(&file->object->elf, "__gxx_personality_v0", NULL);
}

static void add_private_unwinder(struct arena *arena, struct arrival *arrival,
                                 const struct library *file, bool is_first) {
  const char *kind = file->carried == UNWINDER_LIBGCC ? "-static-libgcc" : "a static libunwind";
  const char *effect = uses_shared_runtime(file)
                           ? "which takes over a throw after each of the file's destructors"
                           : "so its throws do not reach uncoil";
  const char *cure = linkage_is_library(&file->object->elf) ? "Link it with -l:libuncoil.a"
                                                            : "Link it with -luncoil";
  arena_add_line(arena, is_first ? &arrival->obstacles : &arrival->notes,
                 "%s carries its own unwinder (%s), %s. %s.", file->name, kind, effect, cure);
}

static const char *path_of(const struct library *file) {
  return file->object->path != NULL ? file->object->path : file->name;
}

/* The cure depends on why another unwinder was chosen. */
static const char *cure_for_provider(const struct libraries *libraries,
                                     const struct library *provider) {
  bool is_offered = false, is_private = false;
  for (const struct library *at = libraries->at; at < libraries->at + libraries->count; at++) {
    if (at->carried == UNWINDER_UNCOIL && at->offers_unwinder && at < provider)
      return "It was opened with RTLD_DEEPBIND or dlmopen: use 'uncoil run --library-path'";
    is_offered |= at->carried == UNWINDER_UNCOIL && at->offers_unwinder;
    is_private |= at->carried == UNWINDER_UNCOIL && !at->offers_unwinder;
  }
  return is_offered   ? "That comes ahead of uncoil: link or preload uncoil first"
         : is_private ? "Link with -static-libstdc++ too, or start the program with 'uncoil run'"
                      : "Start the program with 'uncoil run', or link it with -luncoil";
}

struct arrival arrival_of_libraries(struct arena *arena, const struct libraries *libraries,
                                    bool is_preloaded) {
  struct arrival arrival = {0};
  const struct library *program = &libraries->at[0], *end = program + libraries->count;
  for (const struct library *file = program; file < end && arrival.uncoil == NULL; file++)
    if (file->carried == UNWINDER_UNCOIL)
      arrival.uncoil = arena_format(arena, "%s", path_of(file));
  if (linkage_is_static(&program->object->elf) && program->carried != UNWINDER_UNCOIL) {
    arena_add_line(arena, &arrival.obstacles,
                   "%s is statically linked, so uncoil cannot be preloaded. Link it with -luncoil.",
                   program->name);
    return arrival;
  }
  /* A program's own definitions come ahead of any preload. */
  is_preloaded &= !program->offers_unwinder || linkage_is_library(&program->object->elf);
  for (const struct library *file = program; file < end; file++) {
    const struct elf *elf = &file->object->elf;
    const bool raises = linkage_imports(elf, "_Unwind_RaiseException", NULL);
    arrival.is_used |= raises;
    if (file->carried == UNWINDER_UNCOIL) {
      arrival.some_arrive |= !uses_shared_runtime(file) && anchor_address(elf) != 0;
    } else if (file->carried != UNWINDER_NONE) {
      if (!file->offers_unwinder || (file == program && !linkage_is_library(elf)))
        add_private_unwinder(arena, &arrival, file, file == program);
    } else if (raises) {
      if (is_preloaded || (file->provider != NULL && file->provider->carried == UNWINDER_UNCOIL))
        arrival.some_arrive = true;
      else if (file->provider != NULL)
        arena_add_line(arena, &arrival.obstacles, "%s throws with %s. %s.", file->name,
                       path_of(file->provider), cure_for_provider(libraries, file->provider));
    }
  }
  return arrival;
}
