/* A core may be larger than memory and mostly zeros, so it goes into a sparse file without a name.
   No more is expanded than its own headers describe, nor than half of the free space holds. */
#include "unwind/tools/process/core_expand.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "unwind/tools/elf/arena.h"
#include "unwind/tools/elf/elf_file.h"
#include "unwind/tools/process/process_error.h"

enum { PIECE_BYTES = 128 * 1024, COMMAND_NOT_FOUND = 127 };

static const char *decompressor_of(struct span file) {
  /* The second is a frame that zstd skips, which pzstd writes first. */
  static const char *const formats[][2] = {{"\x28\xb5\x2f\xfd", "zstd"},
                                           {"\x50\x2a\x4d\x18", "zstd"},
                                           {"\xfd\x37\x7a\x58", "xz"},
                                           {"\x04\x22\x4d\x18", "lz4"},
                                           {"\x1f\x8b", "gzip"}};
  for (size_t i = 0; i < COUNT_OF(formats); i++)
    if (file.size >= 4 && memcmp(file.data, formats[i][0], strlen(formats[i][0])) == 0)
      return formats[i][1];
  return NULL;
}

/* The program's output, or null with errno set. */
static FILE *start_decompressor(const char *program, const char *path, pid_t *child) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return NULL;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, path, O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  char *const arguments[] = {pointer_at(address_of(program)), (char[]){"-dc"}, NULL};
  const int refusal = posix_spawnp(child, program, &actions, NULL, arguments, environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  errno = refusal;
  FILE *output = refusal == 0 ? fdopen(ends[0], "r") : NULL;
  if (output == NULL)
    close(ends[0]);
  return output;
}

/* 0 if this is no core, and without limit if its headers go on beyond `start`. */
static uint64_t described_size(struct span start) {
  struct elf elf;
  if (elf_parse(start, &elf) != NULL || elf.header.e_type != ET_CORE)
    return 0;
  if (elf.segments.size < elf.header.e_phnum * sizeof(Elf64_Phdr))
    return UINT64_MAX;
  uint64_t size = 0;
  Elf64_Phdr segment;
  for (size_t i = 0; elf_segment(&elf, i, &segment); i++)
    if (segment.p_offset + segment.p_filesz > size)
      size = segment.p_offset + segment.p_filesz;
  return size;
}

/* Returns 0 or an errno. It reads a little beyond `*described`, so that the decompressor reaches the
   checksum after a whole core. */
static int copy_core(FILE *from, int to, uint8_t *piece, struct span *plain, uint64_t *described) {
  struct statvfs disk;
  struct rlimit limit; /* Passing it would raise SIGXFSZ. */
  if (fstatvfs(to, &disk) != 0 || getrlimit(RLIMIT_FSIZE, &limit) != 0)
    return errno;
  uint64_t total = 0, stored = 0;
  for (size_t size; total <= *described && (size = fread(piece, 1, PIECE_BYTES, from)) != 0;
       total += size) {
    if (total == 0)
      *described = described_size((struct span){piece, size});
    if (total + size > limit.rlim_cur)
      return EFBIG;
    if (piece[0] == 0 && memcmp(piece, piece + 1, size - 1) == 0)
      continue;
    errno = ENOSPC;
    if ((stored += size) > disk.f_bavail / 2 * disk.f_frsize ||
        pwrite(to, piece, size, (off_t)total) != (ssize_t)size)
      return errno;
  }
  if (total == 0)
    return 0;
  void *data = ftruncate(to, (off_t)total) == 0 ? mmap(NULL, total, PROT_READ, MAP_PRIVATE, to, 0)
                                                : MAP_FAILED;
  if (data == MAP_FAILED)
    return errno;
  *plain = (struct span){data, total};
  return 0;
}

static bool store_core(FILE *from, struct span *plain, uint64_t *described, uncoil_error *error) {
  const char *chosen = secure_getenv("TMPDIR");
  const char *directory = chosen != NULL && chosen[0] != '\0' ? chosen : "/var/tmp";
  struct arena scratch = {0};
  char *path = pointer_at(address_of(arena_format(&scratch, "%s/uncoil-core-XXXXXX", directory)));
  uint8_t *piece = arena_allocate(&scratch, PIECE_BYTES, 1);
  errno = ENOMEM;
  const int to = piece != NULL ? mkostemp(path, O_CLOEXEC) : -1;
  const int number =
      to >= 0 && unlink(path) == 0 ? copy_core(from, to, piece, plain, described) : errno;
  if (to >= 0)
    close(to);
  arena_release(&scratch);
  return number == 0 || report_error(error, number, "cannot expand it in %s (set TMPDIR): %s",
                                     directory, error_text(number));
}

static bool report_no_program(uncoil_error *error, const char *program, int number) {
  return report_error(error, number, "it is compressed, and the program %s cannot be run: %s",
                      program, error_text(number));
}

bool core_expand(const char *path, struct span *file, const char **damage, uncoil_error *error) {
  const char *program = decompressor_of(*file);
  if (program == NULL)
    return true;
  span_unmap_file(file);
  pid_t child;
  FILE *output = start_decompressor(program, path, &child);
  if (output == NULL)
    return report_no_program(error, program, errno);
  uint64_t described = 0;
  const bool is_stored = store_core(output, file, &described, error), has_ended = feof(output);
  fclose(output);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR)
    continue;
  if (!is_stored || status == 0 || !has_ended)
    return is_stored;
  /* The status does not tell a short file from a corrupt one, and part of a core is still of use. */
  *damage = "its compressed data is cut short or corrupt";
  if (file->size < described)
    return true;
  span_unmap_file(file);
  return WEXITSTATUS(status) == COMMAND_NOT_FOUND ? report_no_program(error, program, ENOENT)
                                                  : report_error(error, ENOEXEC, "%s", *damage);
}
