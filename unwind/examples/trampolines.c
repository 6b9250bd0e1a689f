/* A frame provider for trampolines in Mono's style. Compiled methods enter the runtime through one
   shared trampoline, whose frame has no fixed size and no frame pointer. The way back is a context
   that it saves, which goes on a chain.

   The chain is described as data, or with the argument `callback` by functions, whose twin for GDB
   is trampolines-gdb.py. This file is C and C++ alike. */
#include <err.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <uncoil/jit.h>

struct method {
  const char *name;
  const char *trampoline_name;
  const struct method *callee;
};

struct saved_context {
  uint64_t rbx, rbp, rsp, rip; /* The caller's. */
  uint64_t trampoline_rsp;     /* Tells which frame this belongs to. */
  const struct method *method;
  const struct saved_context *previous;
};

static __thread const struct saved_context *newest_context;

/* Both take a method and the function of the runtime to call. A method also takes the trampoline. */
extern const uint8_t trampoline_template[], method_template[], templates_end[];
__asm__(".pushsection .rodata\n"
        "trampoline_template:\n"
        "  lea 8(%rsp), %rax; mov (%rsp), %rcx\n"
        "  push $0; push %rdi; push $0; push %rcx; push %rax; push %rbp; push %rbx\n"
        "  mov %rsp, %rbx; xor %ebp, %ebp; and $-64, %rsp\n"
        "  mov %rsp, 32(%rbx); mov %rbx, %rdi\n"
        "  call *%rsi\n"
        "  mov %rbx, %rsp; pop %rbx; pop %rbp; add $40, %rsp\n"
        "  ret\n"
        "method_template:\n"
        "  push %rbx; call *%rdx; pop %rbx; ret\n"
        "templates_end:\n"
        ".popsection");

static const struct saved_context *context_of(const uncoil_registers *registers) {
  const struct saved_context *context = newest_context;
  while (context != NULL && context->trampoline_rsp != registers->value[UNCOIL_RSP])
    context = context->previous;
  return context;
}

static uncoil_status step(void *data, const uncoil_provider_frame *frame,
                          uncoil_registers *caller) {
  (void)data;
  const struct saved_context *context = context_of(frame->registers);
  if (context == NULL) /* A signal came before the context was on the chain. */
    return UNCOIL_PROVIDER_FAILED;
  caller->value[UNCOIL_RBX] = context->rbx;
  caller->value[UNCOIL_RBP] = context->rbp;
  caller->value[UNCOIL_RSP] = context->rsp;
  caller->value[UNCOIL_RIP] = context->rip;
  return UNCOIL_OK;
}

static const char *name(void *data, const uncoil_registers *registers) {
  (void)data;
  const struct saved_context *context = context_of(registers);
  return context != NULL ? context->method->trampoline_name : NULL;
}

static void check(uncoil_status status) {
  if (status != UNCOIL_OK)
    errx(1, "%s", uncoil_status_text(status));
}

static const uint8_t *load(const uint8_t *begin, const uint8_t *end) {
  const size_t size = (size_t)(end - begin);
  void *code = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (code == MAP_FAILED || mprotect(memcpy(code, begin, size), size, PROT_READ | PROT_EXEC) != 0)
    err(1, "cannot map code");
  return (const uint8_t *)code;
}

static void describe_as_data(const uint8_t *trampoline, size_t size) {
  static const uncoil_saved_register saved[] = {{UNCOIL_RBX, offsetof(struct saved_context, rbx)},
                                                {UNCOIL_RBP, offsetof(struct saved_context, rbp)},
                                                {UNCOIL_RSP, offsetof(struct saved_context, rsp)},
                                                {UNCOIL_RIP, offsetof(struct saved_context, rip)}};
  const uncoil_context_chain chain = {
      .size = sizeof chain,
      .root = UNCOIL_ROOT_THREAD_LOCAL,
      .variable = &newest_context,
      .previous = offsetof(struct saved_context, previous),
      .key = offsetof(struct saved_context, trampoline_rsp),
      .key_register = UNCOIL_RSP,
      .saved = saved,
      .saved_count = sizeof saved / sizeof *saved,
      .to_name = {
          2, {offsetof(struct saved_context, method), offsetof(struct method, trampoline_name)}}};
  check(uncoil_jit_add_chain_provider(trampoline, size, "trampolines", &chain));
}

static void describe_by_callbacks(const uint8_t *trampoline, size_t size) {
  const uncoil_provider provider = {.size = sizeof provider, .step = step, .name = name};
  check(uncoil_jit_add_provider(trampoline, size, "trampolines", &provider));
}

static void print_stack(void) {
  uncoil_cursor cursor;
  uncoil_status status = uncoil_cursor_init(&cursor);
  for (; status == UNCOIL_OK; status = uncoil_cursor_step(&cursor)) {
    char text[64];
    const bool is_generated =
        uncoil_jit_frame_name(uncoil_cursor_registers(&cursor), text, sizeof text) == UNCOIL_OK;
    puts(is_generated ? text : "(native)");
  }
  puts(uncoil_status_text(status));
}

typedef void runtime_function(struct saved_context *context);
typedef void compiled_method(const struct method *, runtime_function *, const uint8_t *trampoline);

static const uint8_t *trampoline;
static runtime_function enter_runtime;

static void compile_and_run(const struct method *method) {
  const uint8_t *code = load(method_template, templates_end);
  uncoil_jit_builder *builder = uncoil_jit_begin(method->name);
  uncoil_jit_push(builder, 1, UNCOIL_RBX);
  uncoil_jit_pop(builder, 4, UNCOIL_RBX);
  check(uncoil_jit_commit(builder, code, (size_t)(templates_end - method_template)));
  ((compiled_method *)code)(method, enter_runtime, trampoline);
}

static void leave_runtime(struct saved_context *const *context) {
  newest_context = (*context)->previous;
}

static void enter_runtime(struct saved_context *context) {
  /* With -fexceptions, a throw takes the context off the chain too. */
  struct saved_context *const entered __attribute__((cleanup(leave_runtime))) = context;
  entered->previous = newest_context;
  __atomic_store_n(&newest_context, entered, __ATOMIC_RELEASE);
  if (entered->method->callee != NULL)
    compile_and_run(entered->method->callee);
  else
    print_stack();
}

int main(int argc, char **argv) {
  const size_t size = (size_t)(method_template - trampoline_template);
  trampoline = load(trampoline_template, method_template);
  if (argc > 1 && strcmp(argv[1], "callback") == 0)
    describe_by_callbacks(trampoline, size);
  else
    describe_as_data(trampoline, size);

  static const struct method initializer = {"Config:.cctor", "<icall trampoline>", NULL};
  static const struct method entry = {"Program:Main", "<class init trampoline>", &initializer};
  compile_and_run(&entry);
  check(uncoil_jit_remove_provider(trampoline));
  return 0;
}
