/* A core may be larger than memory and mostly zeros, so it goes into a sparse file without a name.
   No more is expanded than its own headers describe, nor than half of the free space holds. */
#include "unwind/tools/process/core_zstd.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "unwind/tools/elf/arena.h"
#include "unwind/tools/elf/codecs.h"
#include "unwind/tools/elf/elf_file.h"
#include "unwind/tools/process/process_error.h"

enum { PIECE_BYTES = 128 * 1024 };

struct expansion {
  struct zstd_stream stream;
  uint8_t *piece;
  const char *directory;
  int descriptor;
  uint64_t size;
  uint64_t disk_left, largest_file;
  bool has_ended;
  uncoil_error *error;
};

static bool report_file_error(const struct expansion *expansion, int number) {
  return report_error(expansion->error, number, "cannot expand it in %s (set TMPDIR): %s",
                      expansion->directory, error_text(number));
}

static bool open_temporary(struct expansion *expansion, struct arena *arena) {
  const char *chosen = secure_getenv("TMPDIR");
  expansion->directory = chosen != NULL && chosen[0] != '\0' ? chosen : "/var/tmp";
  char path[PATH_MAX];
  if (format_text(path, sizeof path, "%s/uncoil-core-XXXXXX", expansion->directory) >= sizeof path)
    return report_file_error(expansion, ENAMETOOLONG);
  struct statvfs disk;
  struct rlimit limit; /* Passing it would raise SIGXFSZ. */
  if ((expansion->descriptor = mkostemp(path, O_CLOEXEC)) < 0 || unlink(path) != 0 ||
      fstatvfs(expansion->descriptor, &disk) != 0 || getrlimit(RLIMIT_FSIZE, &limit) != 0)
    return report_file_error(expansion, errno);
  expansion->disk_left = disk.f_bavail / 2 * disk.f_frsize;
  expansion->largest_file = limit.rlim_cur;
  expansion->piece = arena_allocate(arena, PIECE_BYTES, 1);
  return expansion->piece != NULL || report_error(expansion->error, ENOMEM, "out of memory");
}

static bool store_piece(struct expansion *expansion, size_t size) {
  const uint8_t *piece = expansion->piece;
  const uint64_t offset = expansion->size;
  expansion->size += size;
  if (expansion->size > expansion->largest_file)
    return report_file_error(expansion, EFBIG);
  if (size == 0 || (piece[0] == 0 && memcmp(piece, piece + 1, size - 1) == 0))
    return true;
  if (size > expansion->disk_left)
    return report_file_error(expansion, ENOSPC);
  expansion->disk_left -= size;
  errno = ENOSPC;
  return pwrite(expansion->descriptor, piece, size, (off_t)offset) == (ssize_t)size ||
         report_file_error(expansion, errno);
}

/* Goes a little beyond `goal`, so that the checksum after a whole core is read too. */
static bool expand_to(struct expansion *expansion, uint64_t goal) {
  while (expansion->size <= goal && !expansion->has_ended) {
    size_t size = PIECE_BYTES;
    const char *refusal = zstd_stream_read(&expansion->stream, expansion->piece, &size);
    if (refusal != NULL)
      return report_error(expansion->error, ENOEXEC, "%s", refusal);
    expansion->has_ended = size < PIECE_BYTES;
    if (!store_piece(expansion, size))
      return false;
  }
  return true;
}

static bool map_so_far(struct expansion *expansion, struct span *plain) {
  span_unmap_file(plain);
  if (expansion->size == 0)
    return report_error(expansion->error, ENOEXEC, "its compressed data is empty or truncated");
  void *data = MAP_FAILED;
  if (ftruncate(expansion->descriptor, (off_t)expansion->size) == 0)
    data = mmap(NULL, expansion->size, PROT_READ, MAP_PRIVATE, expansion->descriptor, 0);
  if (data == MAP_FAILED)
    return report_file_error(expansion, errno);
  *plain = (struct span){data, expansion->size};
  return true;
}

static uint64_t larger(uint64_t left, uint64_t right) {
  return left > right ? left : right;
}

/* As far as the headers that have arrived tell. 0 if this is no core. */
static uint64_t described_size(struct span plain) {
  struct elf elf;
  if (elf_parse(plain, &elf) != NULL || elf.header.e_type != ET_CORE)
    return 0;
  const Elf64_Ehdr *header = &elf.header;
  uint64_t size = larger(header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr),
                         header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr));
  Elf64_Phdr segment;
  for (size_t i = 0; elf_segment(&elf, i, &segment); i++)
    size = larger(size, segment.p_offset + segment.p_filesz);
  return size;
}

/* Three rounds read the ELF header, the program headers and what they describe. */
static bool expand_core(struct expansion *expansion, struct span *plain) {
  for (int round = 0; round < 3; round++)
    if (!expand_to(expansion, described_size(*plain)) || !map_so_far(expansion, plain))
      return false;
  return true;
}

static bool begins_with(struct span file, const char magic[4]) {
  return file.size >= 4 && memcmp(file.data, magic, 4) == 0;
}

static const char *other_compressor(struct span file) {
  if (begins_with(file, "\x04\x22\x4d\x18"))
    return "lz4";
  if (begins_with(file, "\xfd\x37\x7a\x58"))
    return "xz";
  return file.size >= 2 && memcmp(file.data, "\x1f\x8b", 2) == 0 ? "gzip" : NULL;
}

bool core_expand(struct span *file, uncoil_error *error) {
  const char *other = other_compressor(*file);
  if (other != NULL) {
    span_unmap_file(file);
    return report_error(error, ENOEXEC, "it is compressed with %s: run `%s -d` on it first", other,
                        other);
  }
  /* The second is a skippable frame, which pzstd writes first. */
  if (!begins_with(*file, "\x28\xb5\x2f\xfd") && !begins_with(*file, "\x50\x2a\x4d\x18"))
    return true;
  struct arena scratch = {0};
  struct span plain = {0};
  struct expansion expansion = {.descriptor = -1, .error = error};
  const char *refusal = zstd_stream_open(&expansion.stream, *file);
  const bool is_expanded =
      refusal != NULL ? report_error(error, ENOEXEC, "%s", refusal)
                      : open_temporary(&expansion, &scratch) && expand_core(&expansion, &plain);
  if (!is_expanded)
    span_unmap_file(&plain);
  if (expansion.descriptor >= 0)
    close(expansion.descriptor);
  zstd_stream_close(&expansion.stream);
  arena_release(&scratch);
  span_unmap_file(file);
  *file = plain;
  return is_expanded;
}
