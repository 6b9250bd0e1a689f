#include "unwind/core/base/message.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "unwind/core/base/escape.h"
#include "unwind/core/base/system.h"

/* Above what programs and shells choose by number, and below any usual limit. */
enum { LOWEST_COPY = 200 };

struct file_identity {
  uint64_t device, inode;
  uint32_t type; /* 0 for a closed descriptor. */
};

/* Only constructors and destructors write it. */
static START_UP_DATA struct {
  enum { STREAM_STARTING, STREAM_NOTED, STREAM_DOUBTED } state;
  struct file_identity file;
  int32_t copy; /* Or 0. */
} stream;

static int64_t call_on(int32_t descriptor, int64_t number, uint64_t second, uint64_t third) {
  return system_call(number, (uint64_t)descriptor, second, third, 0, 0);
}

static NOINLINE struct file_identity identity_of(int32_t descriptor) {
  struct stat status = {0};
  call_on(descriptor, SYS_fstat, address_of(&status), 0);
  return (struct file_identity){status.st_dev, status.st_ino, status.st_mode & S_IFMT};
}

static bool descriptor_is(int32_t descriptor, struct file_identity file) {
  const struct file_identity found = identity_of(descriptor);
  return found.type != 0 && found.device == file.device && found.inode == file.inode;
}

/* A descriptor that closes on exec cannot have been inherited. */
static bool passes_for_stderr(void) {
  const struct file_identity file = identity_of(STDERR_FILENO);
  return (file.type == S_IFCHR || file.type == S_IFIFO || descriptor_is(STDOUT_FILENO, file)) &&
         call_on(STDERR_FILENO, SYS_fcntl, F_GETFD, 0) == 0;
}

/* Negative if there is none. The program may have closed and reused the copy too. */
static int32_t find_descriptor(void) {
  if (stream.state == STREAM_STARTING)
    return STDERR_FILENO;
  if (stream.state == STREAM_DOUBTED)
    return passes_for_stderr() ? STDERR_FILENO : -1;
  if (descriptor_is(STDERR_FILENO, stream.file))
    return STDERR_FILENO;
  return stream.copy != 0 && descriptor_is(stream.copy, stream.file) ? stream.copy : -1;
}

START_UP_CODE void error_stream_note(bool is_stderr) {
  if (is_stderr)
    stream.file = identity_of(STDERR_FILENO);
  stream.state = is_stderr ? STREAM_NOTED : STREAM_DOUBTED;
}

void error_stream_keep(void) {
  if (stream.copy != 0 || find_descriptor() != STDERR_FILENO)
    return;
  error_stream_note(true);
  const int64_t copy = call_on(STDERR_FILENO, SYS_fcntl, F_DUPFD_CLOEXEC, LOWEST_COPY);
  stream.copy = copy > 0 ? (int32_t)copy : 0;
}

void error_stream_release(void) {
  if (stream.copy != 0 && descriptor_is(stream.copy, stream.file))
    call_on(stream.copy, SYS_close, 0, 0);
  stream.copy = 0;
}

void message(const char *format, ...) {
  char text[400], line[sizeof text];
  va_list arguments;
  va_start(arguments, format);
  (void)vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  size_t size = append_escaped(line, sizeof line, 0, "uncoil: ");
  size = append_escaped(line, sizeof line, size, text);
  size = size < sizeof line ? size : sizeof line - 1;
  line[size++] = '\n';
  const int32_t descriptor = find_descriptor();
  for (size_t done = 0; descriptor >= 0 && done < size;) {
    const int64_t count = call_on(descriptor, SYS_write, address_of(line + done), size - done);
    if (count <= 0 && count != -EINTR)
      return;
    done += count > 0 ? (size_t)count : 0;
  }
}
