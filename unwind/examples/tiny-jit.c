/* A JIT for a tiny language, whose code throws, cleans up and catches. Usage: tiny-jit FILE

     function NAME ... end   `main` runs; a function must come before its callers
     say TEXT                prints
     throw TEXT              raises an exception
     call NAME               calls
     try NAME                calls, and catches what that throws
     finally TEXT            prints when the function ends, whichever way it does
     trace                   prints the generated functions that are on the stack */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <uncoil/jit.h>
#include <unwind.h>

enum { CODE_BYTES = 1 << 20, MAX_LINE = 200, MAX_STATEMENTS = 1000 };

/* The runtime, which generated code calls. */

struct tiny_exception {
  struct _Unwind_Exception header;
  const char *text;
};

static const uint64_t TINY_CLASS = 0x54494e5900000000; /* "TINY" */

static void free_exception(_Unwind_Reason_Code reason, struct _Unwind_Exception *exception) {
  (void)reason;
  free(exception);
}

static void throw_text(const char *text) {
  struct tiny_exception *exception = malloc(sizeof *exception);
  if (exception == NULL)
    err(1, "throw");
  *exception = (struct tiny_exception){
      {.exception_class = TINY_CLASS, .exception_cleanup = free_exception}, text};
  _Unwind_RaiseException(&exception->header);
  errx(1, "uncaught: %s", text);
}

static bool is_tiny(struct _Unwind_Exception *exception, const void *pad) {
  (void)pad;
  return exception->exception_class == TINY_CLASS;
}

static void report_caught(struct tiny_exception *exception) {
  printf("caught: %s\n", exception->text);
  _Unwind_DeleteException(&exception->header);
}

static void print_trace(void) {
  void *addresses[64];
  const int count = uncoil_backtrace(addresses, 64);
  for (int i = 0; i < count; i++) {
    char name[MAX_LINE];
    if (uncoil_jit_name((char *)addresses[i] - 1, name, sizeof name, NULL) == UNCOIL_OK)
      printf("  in %s\n", name);
  }
}

/* The compiler. */

struct statement {
  char verb[MAX_LINE], operand[MAX_LINE];
  uint8_t *code; /* Of the function that it begins, once that is complete. */
};

struct compiler {
  const char *path;
  uint32_t line;
  struct statement statements[MAX_STATEMENTS]; /* By line. */
  /* The function being compiled: */
  uncoil_jit_builder *builder;
  struct statement *first;
  uint8_t *code;
  size_t size;
  size_t cleanup_pad; /* Of the latest `finally`, or 0. */
};

/* Returns the offset after the instruction, which is what the builder wants. */
static size_t emit(struct compiler *c, const void *bytes, size_t size) {
  memcpy(c->code + c->size, bytes, size);
  return c->size += size;
}

#define EMIT(c, bytes) emit(c, bytes, sizeof(bytes) - 1)

static size_t emit_call(struct compiler *c, uintptr_t function) {
  EMIT(c, "\x48\xb8"); /* movabs $function, %rax */
  emit(c, &function, sizeof function);
  return EMIT(c, "\xff\xd0"); /* call *%rax */
}

static size_t emit_call_with(struct compiler *c, uintptr_t function, const char *text) {
  EMIT(c, "\x48\xbf"); /* movabs $text, %rdi */
  emit(c, &text, sizeof text);
  return emit_call(c, function);
}

/* The 32-bit distance that ends a jump. */
static void emit_target(struct compiler *c, size_t target) {
  const uint32_t distance = (uint32_t)(target - c->size - sizeof distance);
  emit(c, &distance, sizeof distance);
}

/* Landing pads lie in line, so the normal path jumps over them. Returns the pad's offset. */
static size_t begin_pad(struct compiler *c) {
  return emit(c, "\xeb", 2); /* jmp, by a distance that end_pad fills in */
}

static void end_pad(struct compiler *c, size_t pad) {
  c->code[pad - 1] = (uint8_t)(c->size - pad);
}

static uint8_t *find_function(const struct compiler *c, const char *name) {
  for (const struct statement *s = c->statements; s <= &c->statements[c->line]; s++)
    if (s->code != NULL && strcmp(s->operand, name) == 0)
      return s->code;
  errx(1, "%s:%u: no function '%s'", c->path, c->line, name);
}

static void compile_prologue(struct compiler *c, const char *name) {
  c->builder = uncoil_jit_begin(name);
  uncoil_jit_line(c->builder, 0, c->path, c->line);
  uncoil_jit_push(c->builder, EMIT(c, "\x55"), UNCOIL_RBP);
  uncoil_jit_set_frame_register(c->builder, EMIT(c, "\x48\x89\xe5"), UNCOIL_RBP, 0);
  uncoil_jit_push(c->builder, EMIT(c, "\x53"), UNCOIL_RBX);
  uncoil_jit_allocate(c->builder, EMIT(c, "\x48\x83\xec\x08"), 8);
}

static void compile_epilogue(struct compiler *c) {
  uncoil_jit_allocate(c->builder, EMIT(c, "\x48\x83\xc4\x08"), -8);
  uncoil_jit_pop(c->builder, EMIT(c, "\x5b"), UNCOIL_RBX);
  uncoil_jit_pop(c->builder, EMIT(c, "\x5d"), UNCOIL_RBP);
  EMIT(c, "\xc3");
  const uncoil_status status = uncoil_jit_commit(c->builder, c->code, c->size);
  if (status != UNCOIL_OK)
    errx(1, "%s:%u: %s", c->path, c->line, uncoil_status_text(status));
}

static void compile_call(struct compiler *c, uintptr_t function, const char *text) {
  const size_t begin = c->size;
  const size_t end = emit_call_with(c, function, text);
  if (c->cleanup_pad != 0)
    uncoil_jit_landing_pad(c->builder, begin, end, c->cleanup_pad, UNCOIL_PAD_CLEANUP);
}

static void compile_finally(struct compiler *c, const char *text) {
  const size_t pad = begin_pad(c);
  EMIT(c, "\x48\x89\xc3"); /* mov %rax, %rbx */
  emit_call_with(c, (uintptr_t)puts, text);
  if (c->cleanup_pad != 0) {
    EMIT(c, "\x48\x89\xd8\xe9"); /* mov %rbx, %rax; jmp */
    emit_target(c, c->cleanup_pad);
  } else {
    EMIT(c, "\x48\x89\xdf"); /* mov %rbx, %rdi */
    emit_call(c, (uintptr_t)_Unwind_Resume);
  }
  end_pad(c, pad);
  c->cleanup_pad = pad;
}

static void compile_try(struct compiler *c, const char *name) {
  const size_t begin = c->size;
  const size_t end = emit_call(c, (uintptr_t)find_function(c, name));
  const size_t pad = begin_pad(c);
  uncoil_pad_kind kind = UNCOIL_PAD_CATCH;
  if (c->cleanup_pad != 0) {
    kind = UNCOIL_PAD_CATCH_OR_CLEANUP;
    EMIT(c, "\x85\xd2\x0f\x84"); /* test %edx, %edx; jz */
    emit_target(c, c->cleanup_pad);
  }
  EMIT(c, "\x48\x89\xc7"); /* mov %rax, %rdi */
  emit_call(c, (uintptr_t)report_caught);
  end_pad(c, pad);
  uncoil_jit_landing_pad(c->builder, begin, end, pad, kind);
  uncoil_jit_set_catch_filter(c->builder, is_tiny);
}

static bool is(const struct statement *statement, const char *verb) {
  return strcmp(statement->verb, verb) == 0;
}

static void compile_end(struct compiler *c, const struct statement *last) {
  for (const struct statement *s = last; s != c->first; s--)
    if (is(s, "finally"))
      emit_call_with(c, (uintptr_t)puts, s->operand);
  compile_epilogue(c);
  c->first->code = c->code;
  c->first = NULL;
  c->code += c->size;
  c->size = c->cleanup_pad = 0;
}

static void compile(struct compiler *c, struct statement *s) {
  if (is(s, "function") != (c->first == NULL))
    errx(1, "%s:%u: '%s' cannot come here", c->path, c->line, s->verb);
  if (is(s, "function")) {
    c->first = s;
    compile_prologue(c, s->operand);
    return;
  }
  uncoil_jit_line(c->builder, c->size, c->path, c->line);
  if (is(s, "say"))
    compile_call(c, (uintptr_t)puts, s->operand);
  else if (is(s, "throw"))
    compile_call(c, (uintptr_t)throw_text, s->operand);
  else if (is(s, "trace"))
    compile_call(c, (uintptr_t)print_trace, NULL);
  else if (is(s, "call"))
    compile_call(c, (uintptr_t)find_function(c, s->operand), NULL);
  else if (is(s, "try"))
    compile_try(c, s->operand);
  else if (is(s, "finally"))
    compile_finally(c, s->operand);
  else if (is(s, "end"))
    compile_end(c, s);
  else
    errx(1, "%s:%u: unknown statement '%s'", c->path, c->line, s->verb);
}

int main(int argc, char **argv) {
  static struct compiler c;
  if (argc != 2)
    errx(2, "usage: tiny-jit FILE");
  FILE *source = fopen(c.path = argv[1], "r");
  void *memory = mmap(NULL, CODE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (source == NULL || memory == MAP_FAILED)
    err(1, "%s", c.path);
  c.code = memory;
  for (char text[MAX_LINE]; fgets(text, sizeof text, source) != NULL;) {
    if (++c.line == MAX_STATEMENTS)
      errx(1, "%s: too long", c.path);
    struct statement *statement = &c.statements[c.line];
    if (sscanf(text, "%s %[^\n]", statement->verb, statement->operand) > 0)
      compile(&c, statement);
  }
  fclose(source);
  if (mprotect(memory, CODE_BYTES, PROT_READ | PROT_EXEC) != 0)
    err(1, "mprotect");

  ((void (*)(void))find_function(&c, "main"))();

  for (const struct statement *s = c.statements; s <= &c.statements[c.line]; s++)
    if (s->code != NULL)
      uncoil_jit_remove(s->code);
  return munmap(memory, CODE_BYTES);
}
