#include "unwind/tools/cli/run/obstacles.h"

#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "unwind/core/base/text.h"
#include "unwind/tools/cli/commands.h"

enum unwinder_kind preloaded_unwinder(struct arena *arena, const char *item) {
  const char *name = text_base_name(item), *error;
  if (!text_names_file("libgcc_s.so", name) && !text_names_file("libunwind.so", name) &&
      !text_names_file("libuncoil.so", name))
    return UNWINDER_NONE;
  const char *path = name != item ? item : loader_find_in_system(arena, name);
  struct object *object = path != NULL ? object_open(path, NULL, &error) : NULL;
  const enum unwinder_kind kind = object == NULL || !exports_unwinder(&object->elf) ? UNWINDER_NONE
                                  : carried_unwinder(object) == UNWINDER_UNCOIL ? UNWINDER_UNCOIL
                                                                                : UNWINDER_OTHER;
  object_close(object);
  return kind;
}

bool preload_has_rival(struct arena *arena) {
  const char *rest = getenv("LD_PRELOAD");
  for (const char *item; (item = arena_take_item(arena, &rest, PRELOAD_SEPARATORS)) != NULL;) {
    if (preloaded_unwinder(arena, item) == UNWINDER_OTHER) {
      complain("LD_PRELOAD already has another unwinder, %s, which comes first. Take it out.",
               item);
      return true;
    }
  }
  return false;
}

static const char *privilege_of(const char *path) {
  struct stat file;
  struct statvfs mount;
  if (stat(path, &file) != 0 || (statvfs(path, &mount) == 0 && (mount.f_flag & ST_NOSUID) != 0))
    return NULL;
  if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
    return "has file capabilities";
  if (prctl(PR_GET_NO_NEW_PRIVS, 0L, 0L, 0L, 0L) == 1)
    return NULL;
  if ((file.st_mode & S_ISUID) != 0 && file.st_uid != getuid())
    return "is setuid";
  if ((file.st_mode & S_ISGID) != 0 && (file.st_mode & S_IXGRP) != 0 && file.st_gid != getgid())
    return "is setgid";
  return NULL;
}

bool program_changes_privilege(const char *path) {
  const char *privilege = privilege_of(path);
  if (privilege != NULL)
    complain("%s %s, so the loader will not preload uncoil. Link it with -luncoil.", path,
             privilege);
  return privilege != NULL;
}

static const char *foreign_kind(struct span file) {
  struct elf elf;
  const bool is_ours = elf_parse(file, &elf) == NULL;
  if (is_ours) {
    const char *loader = linkage_interpreter(&elf);
    return loader != NULL && text_after(text_base_name(loader), "ld-musl") != NULL
               ? "a program for musl"
               : NULL;
  }
  if (memcmp(elf.header.e_ident, ELFMAG, SELFMAG) != 0)
    return NULL;
  return elf.header.e_ident[EI_CLASS] == ELFCLASS32 ? "a 32-bit program"
         : elf.header.e_machine != EM_X86_64        ? "a program for another CPU"
                                                    : NULL;
}

bool program_is_foreign(const char *path) {
  struct span file;
  if (span_map_file(path, &file) != NULL)
    return false;
  const char *kind = foreign_kind(file);
  span_unmap_file(&file);
  if (kind != NULL)
    complain("%s is %s, which cannot load uncoil. Rebuild it for x86-64 and glibc.", path, kind);
  return kind != NULL;
}

bool program_keeps_its_unwinder(const struct library *program) {
  const enum unwinder_kind unwinder = carried_unwinder(program->object);
  if (unwinder == UNWINDER_UNCOIL)
    return false;
  if (linkage_is_static(&program->object->elf)) {
    complain("%s is statically linked, so uncoil cannot be preloaded. Link it with -luncoil.",
             program->name);
    return true;
  }
  if (unwinder != UNWINDER_NONE)
    complain("%s carries its own unwinder (%s), which preloading cannot replace. Link it with "
             "-luncoil.",
             program->name, unwinder == UNWINDER_LIBGCC ? "-static-libgcc" : "a static libunwind");
  return unwinder != UNWINDER_NONE;
}

static void mention_private_unwinder(const struct library *library, enum unwinder_kind unwinder) {
  if (unwinder == UNWINDER_LIBGCC)
    complain("note: %s carries its own unwinder (-static-libgcc). It shares throws with uncoil, "
             "but those that it starts or resumes gain nothing.",
             library->name);
  else
    complain("note: %s carries its own unwinder (a static libunwind). Throws that it starts or "
             "resumes do not use uncoil.",
             library->name);
}

static void complain_of_rival(const struct library *program, const struct library *rival) {
  if (strcmp(rival->name, DROP_IN_NAME) == 0)
    complain("%s finds %s by its run path, ahead of uncoil. Link it with -luncoil.", program->name,
             rival->object->path);
  else
    complain("%s loads another unwinder, %s, ahead of uncoil. Link it with -luncoil.",
             program->name, rival->object->path);
}

bool libraries_have_rival(const struct libraries *libraries) {
  const struct library *first = NULL; /* That exports an unwinder, and so serves all the others. */
  bool has_rival = false;
  for (size_t i = 1; i < libraries->count; i++) {
    const struct library *library = &libraries->at[i];
    const enum unwinder_kind unwinder = carried_unwinder(library->object);
    if (unwinder == UNWINDER_NONE)
      continue;
    if (!exports_unwinder(&library->object->elf)) {
      if (unwinder != UNWINDER_UNCOIL)
        mention_private_unwinder(library, unwinder);
    } else if (first == NULL) {
      first = library;
      has_rival = unwinder != UNWINDER_UNCOIL;
    }
  }
  if (has_rival)
    complain_of_rival(&libraries->at[0], first);
  return has_rival;
}

static const char *missing_version(const struct elf *user, const struct elf *libgcc) {
  struct version version;
  for (struct versions at = {0}; linkage_next_version(user, &at, &version);)
    if (version.library != NULL && strcmp(version.library, DROP_IN_NAME) == 0 && !version.is_weak &&
        !linkage_defines_version(libgcc, version.name))
      return version.name;
  return NULL;
}

bool program_needs_newer(const struct libraries *libraries) {
  const struct library *libgcc = libraries_named(libraries, DROP_IN_NAME);
  if (libgcc == NULL || carried_unwinder(libgcc->object) != UNWINDER_UNCOIL)
    return false;
  for (size_t i = 0; i < libraries->count; i++) {
    const char *version = missing_version(&libraries->at[i].object->elf, &libgcc->object->elf);
    if (version != NULL) {
      complain("%s needs version %s of libgcc_s, which is newer than this build of uncoil, and the "
               "loader finds no libgcc_s that has it. Put one on LD_LIBRARY_PATH.",
               libraries->at[i].name, version);
      return true;
    }
  }
  return false;
}
