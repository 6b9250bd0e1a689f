/* The smallest function with a landing pad, which lies after its epilogue as compilers put it.
   It calls its first argument, and its second only if the first is left by an unwind. */
#include <err.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <uncoil/jit.h>
#include <unwind.h>

static uint8_t *code;
static size_t size;

/* Returns the offset after the bytes. */
static size_t emit(const void *bytes, size_t count) {
  memcpy(code + size, bytes, count);
  return size += count;
}

#define EMIT(bytes) emit(bytes, sizeof(bytes) - 1)

static void generate(void) {
  void (*const resume)(struct _Unwind_Exception *) = _Unwind_Resume;
  uncoil_jit_builder *builder = uncoil_jit_begin("guarded");
  uncoil_jit_push(builder, EMIT("\x53"), UNCOIL_RBX);
  const size_t begin = EMIT("\x48\x89\xf3"); /* mov %rsi, %rbx */
  const size_t end = EMIT("\xff\xd7");       /* call *%rdi */

  uncoil_jit_begin_epilogue(builder);
  uncoil_jit_pop(builder, EMIT("\x5b"), UNCOIL_RBX);
  const size_t pad = EMIT("\xc3");
  uncoil_jit_end_epilogue(builder, pad); /* The pad has %rbx pushed, as the call had. */
  uncoil_jit_landing_pad(builder, begin, end, pad, UNCOIL_PAD_CLEANUP);

  EMIT("\x48\x93\xff\xd0");     /* xchg %rax, %rbx; call *%rax */
  EMIT("\x48\x89\xdf\x48\xb8"); /* mov %rbx, %rdi; mov $resume, %rax */
  emit(&resume, sizeof resume);
  EMIT("\xff\xd0"); /* call *%rax */

  size_t offset;
  const uncoil_status status = uncoil_jit_commit_explained(builder, code, size, &offset);
  if (status != UNCOIL_OK)
    errx(1, "offset %zu: %s", offset, uncoil_status_text(status));
}

static void leave(void) {
  pthread_exit(NULL);
}

static void clean_up(void) {
  puts("cleaned up");
}

int main(void) {
  enum { ROOM = 4096 };
  code = (uint8_t *)mmap(NULL, ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (code == MAP_FAILED)
    err(1, "cannot map code");
  generate();
  if (mprotect(code, ROOM, PROT_READ | PROT_EXEC) != 0)
    err(1, "cannot protect code");
  ((void (*)(void (*)(void), void (*)(void)))code)(leave, clean_up);
  return 1;
}
