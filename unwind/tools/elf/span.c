#include "unwind/tools/elf/span.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "unwind/tools/elf/error_text.h"

const char *span_map_file(const char *path, struct span *file) {
  *file = (struct span){0};
  /* A core can name any path, and merely opening a pipe or a device has effects. */
  struct stat status;
  if (stat(path, &status) != 0)
    return error_text(errno);
  errno = EINVAL;
  if (!S_ISREG(status.st_mode))
    return S_ISDIR(status.st_mode) ? error_text(EISDIR) : "not a regular file";
  if (status.st_size == 0)
    return "the file is empty";

  const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (descriptor < 0)
    return error_text(errno);
  void *data = MAP_FAILED;
  if (fstat(descriptor, &status) == 0)
    data = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  const int error = errno;
  close(descriptor);
  if (data == MAP_FAILED)
    return error_text(error);
  *file = (struct span){data, (size_t)status.st_size};
  return NULL;
}

void span_unmap_file(struct span *file) {
  if (file->data != NULL)
    munmap(pointer_at(address_of(file->data)), file->size);
  *file = (struct span){0};
}

int directory_error(const char *path) {
  struct stat status;
  if (stat(path, &status) == 0 && !S_ISDIR(status.st_mode))
    return ENOTDIR;
  return access(path, X_OK) == 0 ? 0 : errno;
}
