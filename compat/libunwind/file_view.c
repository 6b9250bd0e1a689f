#include "compat/libunwind/file_view.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "unwind/core/base/system.h"

/* Does not wait, should the path lead to a pipe. */
static int64_t open_to_read(const char *path) {
  return system_call(SYS_openat, (uint64_t)AT_FDCWD, address_of(path),
                     O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0, 0);
}

static void close_descriptor(int64_t descriptor) {
  system_call(SYS_close, (uint64_t)descriptor, 0, 0, 0, 0);
}

/* Not memcmp, which a sanitizer may have replaced. */
static bool same_bytes(const volatile uint8_t *one, const void *other, uint64_t size) {
  for (uint64_t i = 0; one != NULL && i < size; i++)
    if (one[i] != ((const uint8_t *)other)[i])
      return false;
  return one != NULL;
}

struct file_view view_open(const char *path) {
  const int64_t descriptor = open_to_read(path);
  if (descriptor < 0)
    return (struct file_view){0};
  struct stat status = {0};
  int64_t mapping = -1;
  if (system_call(SYS_fstat, (uint64_t)descriptor, address_of(&status), 0, 0, 0) == 0 &&
      S_ISREG(status.st_mode) && (uint64_t)status.st_size >= sizeof(Elf64_Ehdr))
    mapping = system_call(SYS_mmap, 0, (uint64_t)status.st_size, PROT_READ, MAP_PRIVATE,
                          (uint64_t)descriptor);
  close_descriptor(descriptor);
  if (mapping < 0)
    return (struct file_view){0};
  const struct file_view view = {pointer_at((uint64_t)mapping), (uint64_t)status.st_size};
  if (same_bytes(view.bytes, ELFMAG, SELFMAG) && view.bytes[EI_CLASS] == ELFCLASS64)
    return view;
  view_close(view);
  return (struct file_view){0};
}

void view_close(struct file_view view) {
  if (view.bytes != NULL)
    system_unmap(pointer_at(address_of(view.bytes)), view.size);
}

const void *view_range(struct file_view view, uint64_t offset, uint64_t size, uint64_t alignment) {
  return view.bytes != NULL && offset <= view.size && size <= view.size - offset &&
                 offset % alignment == 0
             ? view.bytes + offset
             : NULL;
}

static bool is_in_memory(const struct loaded_file *file, const Elf64_Phdr *part) {
  for (const Elf64_Phdr *at = file->headers; at < file->headers + file->header_count; at++)
    if (at->p_type == PT_LOAD && (at->p_flags & PF_R) != 0 && part->p_filesz <= at->p_filesz &&
        part->p_vaddr - at->p_vaddr <= at->p_filesz - part->p_filesz)
      return true;
  return false;
}

bool view_has_notes_of(struct file_view view, const struct loaded_file *file) {
  const Elf64_Ehdr *elf = view_range(view, 0, sizeof *elf, 1);
  const Elf64_Phdr *headers =
      elf == NULL ? NULL : view_range(view, elf->e_phoff, elf->e_phnum * sizeof *headers, 8);
  for (size_t i = 0; headers != NULL && i < elf->e_phnum; i++) {
    const Elf64_Phdr *note = &headers[i];
    if (note->p_type == PT_NOTE && is_in_memory(file, note) &&
        !same_bytes(view_range(view, note->p_offset, note->p_filesz, 1),
                    pointer_at(file->bias + note->p_vaddr), note->p_filesz))
      return false;
  }
  return headers != NULL;
}

static struct file_view open_if_loaded(const char *path, const struct loaded_file *file) {
  const struct file_view view = view_open(path);
  const Elf64_Ehdr *elf = view_range(view, 0, sizeof *elf, 1);
  const uint64_t size = file->header_count * sizeof *file->headers;
  if (elf != NULL && same_bytes(view_range(view, elf->e_phoff, size, 1), file->headers, size) &&
      view_has_notes_of(view, file))
    return view;
  view_close(view);
  return (struct file_view){0};
}

/* A line of /proc/self/maps as it is being read: "START-END PERMISSIONS OFFSET DEVICE INODE /PATH". */
struct maps_line {
  uint64_t bounds[2];
  uint32_t field; /* An index of `bounds`, or beyond it. */
  uint32_t path_length;
};

static void take_character(struct maps_line *line, char character, char *path) {
  if (line->field < COUNT_OF(line->bounds)) {
    if (character == '-' || character == ' ')
      line->field++;
    else
      line->bounds[line->field] = line->bounds[line->field] * 16 +
                                  (uint64_t)(character - (character <= '9' ? '0' : 'a' - 10));
  } else if ((line->path_length != 0 || character == '/') &&
             line->path_length < VIEW_PATH_BYTES - 1) {
    path[line->path_length++] = character;
  }
}

static NOINLINE bool find_mapped_path(uint64_t address, char *path) {
  const int64_t descriptor = open_to_read("/proc/self/maps");
  if (descriptor < 0)
    return false;
  struct maps_line line = {0};
  char text[256] = {0};
  bool is_found = false;
  int64_t size;
  while (!is_found && (size = system_call(SYS_read, (uint64_t)descriptor, address_of(text),
                                          sizeof text, 0, 0)) > 0) {
    for (int64_t i = 0; !is_found && i < size; i++) {
      if (text[i] != '\n')
        take_character(&line, text[i], path);
      else if (address >= line.bounds[0] && address < line.bounds[1])
        is_found = true;
      else
        line = (struct maps_line){0};
    }
  }
  close_descriptor(descriptor);
  path[line.path_length] = '\0';
  return is_found;
}

struct file_view view_of_loaded(const struct loaded_file *file, uint64_t address, char *path) {
  static const char program[] = "/proc/self/exe";
  const bool is_program = file->path[0] == '\0';
  const struct file_view view = open_if_loaded(is_program ? program : file->path, file);
  /* The loader's path may be relative to a directory that the program has left. */
  if (view.bytes == NULL)
    return find_mapped_path(address, path) ? open_if_loaded(path, file) : view;
  int64_t length = 0;
  if (is_program)
    length =
        system_call(SYS_readlink, address_of(program), address_of(path), VIEW_PATH_BYTES - 1, 0, 0);
  for (; !is_program && length < VIEW_PATH_BYTES - 1 && file->path[length] != '\0'; length++)
    path[length] = file->path[length];
  path[length < 0 ? 0 : length] = '\0';
  return view;
}
