#include "unwind/tools/cli/run/obstacles.h"

#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "unwind/tools/cli/platform.h"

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

/* Null for a file that is not ELF at all, which is left for the kernel to judge. */
static const char *foreign_kind(struct arena *arena, struct span file) {
  struct elf elf;
  if (elf_parse(file, &elf) == NULL) {
    const char *loader = linkage_interpreter(&elf);
    const char *libc = loader != NULL ? foreign_libc_of(loader) : NULL;
    return libc != NULL ? arena_format(arena, "a program for %s", libc) : NULL;
  }
  if (memcmp(elf.header.e_ident, ELFMAG, SELFMAG) != 0)
    return NULL;
  return elf.header.e_ident[EI_CLASS] == ELFCLASS32 ? "a 32-bit program"
         : elf_check_header(&elf.header) != NULL    ? "a program for another CPU"
                                                    : NULL;
}

const char *why_loader_ignores_preload(struct arena *arena, const char *path) {
  const char *privilege = privilege_of(path);
  if (privilege != NULL)
    return arena_format(arena,
                        "%s %s, so the loader will not preload uncoil. Link it with -luncoil.",
                        path, privilege);
  struct span file;
  if (span_map_file(path, &file) != NULL)
    return NULL;
  const char *kind = foreign_kind(arena, file);
  span_unmap_file(&file);
  return kind == NULL
             ? NULL
             : arena_format(arena, "%s is %s, which cannot load this build of uncoil.", path, kind);
}

static const char *missing_version(const struct elf *user, const struct elf *libgcc) {
  struct version version;
  for (struct versions at = {0}; linkage_next_version(user, &at, &version);)
    if (version.library != NULL && strcmp(version.library, LIBGCC_NAME) == 0 && !version.is_weak &&
        !linkage_defines_version(libgcc, version.name))
      return version.name;
  return NULL;
}

const char *why_libgcc_is_too_old(struct arena *arena, const struct libraries *libraries) {
  const struct library *libgcc = libraries_named(libraries, LIBGCC_NAME);
  /* The loader lets a library that has no versions pass for any. */
  if (libgcc == NULL || !elf_find_dynamic(&libgcc->object->elf, DT_VERDEF, &(uint64_t){0}))
    return NULL;
  for (size_t i = 0; i < libraries->count; i++) {
    const char *version = missing_version(&libraries->at[i].object->elf, &libgcc->object->elf);
    if (version != NULL)
      return arena_format(
          arena, "%s needs version %s of libgcc_s, which is newer than this build of uncoil%s",
          libraries->at[i].name, version,
          libgcc->carried == UNWINDER_UNCOIL
              ? ". Do not replace libgcc_s: a plain 'uncoil run' keeps it."
              : " provides, and the loader finds no libgcc_s that has it. Put one on "
                "LD_LIBRARY_PATH.");
  }
  return NULL;
}
