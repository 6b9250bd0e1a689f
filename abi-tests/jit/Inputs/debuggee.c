/* usage: debuggee SCENE
   Relays have no frame pointer, so GDB can pass through one only by its table. */
#include "generated.h"

#include <sys/prctl.h>
#include <unistd.h>

static uint8_t *code;
static relay inner;

/* Other JITs may be linked in. Each registers a function of its own. */
__attribute__((weak)) void other_jit_register(void);

__attribute__((noinline)) void stop_here(void) {
  __asm__ volatile("");
}

static relay add(size_t place, const char *name, uint32_t line) {
  uint8_t *start = code + place * RELAY_STRIDE;
  const relay function = write_relay(start, 40);
  uncoil_jit_builder *builder = describe_relay(name, 40);
  if (line != 0) {
    uncoil_jit_line(builder, 0, "program.vm", line);
    uncoil_jit_line(builder, RELAY_ALLOCATED, "program.vm", line + 1);
    uncoil_jit_line(builder, RELAY_CALLED, "library.vm", 1);
  }
  REQUIRE_OK(uncoil_jit_commit(builder, start, RELAY_BYTES));
  return function;
}

static void add_numbered(uint32_t first, uint32_t count) {
  for (uint32_t i = first; i < first + count; i++) {
    char name[16];
    snprintf(name, sizeof name, "f%u", i);
    add(i, name, 10 * i + 1);
  }
}

static void (*innermost)(void) = stop_here;

static void between(void) {
  inner(innermost);
}

static void enable_gdb(void) {
  if (getenv("UNPREPARED") == NULL)
    REQUIRE_OK(uncoil_jit_enable_gdb(1));
}

/* Two objects, so that GDB must read the whole list. */
static void nested(void) {
  enable_gdb();
  const relay outer = add(0, "Outer::run(int)", 10);
  if (other_jit_register != NULL)
    other_jit_register();
  inner = add(1, "no_lines", 0);
  outer(between);
}

/* Stays inside the relays until GDB, which is our own child, has attached and gone. */
static void run_debugger(void) {
  char pid[16];
  snprintf(pid, sizeof pid, "%d", getpid());
  setenv("DEBUGGEE", pid, 1);
  prctl(PR_SET_PTRACER, getpid(), 0, 0, 0); /* Lets our descendants attach under Yama. */
  REQUIRE(system(getenv("DEBUGGER")) == 0);
}

static void batches(void) {
  add(0, "before_enabling", 1);
  REQUIRE_OK(uncoil_jit_enable_gdb(500));
  add_numbered(1, 2200);
  stop_here();
  REQUIRE_OK(uncoil_jit_remove(code + 2100 * RELAY_STRIDE)); /* While it waits. */
  REQUIRE_OK(uncoil_jit_flush_gdb());
  ((relay)(code + 2200 * RELAY_STRIDE))(stop_here);
  REQUIRE_OK(uncoil_jit_remove(code + 700 * RELAY_STRIDE));
  add(700, "successor", 0);
  REQUIRE_OK(uncoil_jit_flush_gdb());
  ((relay)(code + 700 * RELAY_STRIDE))(stop_here);
  ((relay)(code + 701 * RELAY_STRIDE))(stop_here);
}

/* GDB has a breakpoint on each: first on one whose object lives on, then on the last of it. */
static void removals(void) {
  REQUIRE_OK(uncoil_jit_enable_gdb(2));
  add_numbered(1, 2);
  for (size_t place = 1; place <= 2; place++) {
    volatile uint8_t *start = code + place * RELAY_STRIDE;
    const uint8_t before = *start;
    REQUIRE_OK(uncoil_jit_remove(code + place * RELAY_STRIDE));
    printf("first byte: %x, then %x\n", before, *start);
  }
}

static void compile_more(void) {
  add_numbered(1, 150);
}

/* The caller's object is merged away while GDB is stepping over its call. */
static void one_by_one(void) {
  REQUIRE_OK(uncoil_jit_enable_gdb(1));
  add(0, "lazy", 5000)(compile_more);
  stop_here();
}

static void in_scratch_register(void) {
  enable_gdb();
  struct assembler a = {code, 0};
  uncoil_jit_builder *builder = uncoil_jit_begin("vm");
  uncoil_jit_push(builder, EMIT(&a, "\x53"), UNCOIL_RBX);
  EMIT(&a, "\x48\x89\xa6\xa0\x00\x00\x00"); /* mov %rsp, 160(%rsi) */
  uncoil_jit_set_cfa_indirect(builder, a.size, UNCOIL_RSI, 160, 16);
  EMIT(&a, "\x48\x83\xe4\x80\x50\x0f\x0b"); /* and $-128, %rsp; push %rax; ud2 */
  REQUIRE_OK(uncoil_jit_commit(builder, code, a.size));
  uint64_t vm_state[32];
  ((void (*)(int, uint64_t *))code)(0, vm_state);
}

/* Every kind of change of shape. GDB steps through it, and %rbx and %rbp are wrong for a while. */
static void every_shape(void) {
  struct assembler a = {code, 0};
  uncoil_jit_builder *b = uncoil_jit_begin("shapes\033[2J");
  EMIT(&a, "\xcc");
  uncoil_jit_push(b, EMIT(&a, "\x55"), UNCOIL_RBP);
  uncoil_jit_set_frame_register(b, EMIT(&a, "\x48\x89\xe5"), UNCOIL_RBP, 0);
  uncoil_jit_push(b, EMIT(&a, "\x53"), UNCOIL_RBX);
  EMIT(&a, "\x31\xdb\x48\x83\xe4\x80"); /* xor %ebx, %ebx; and $-128, %rsp */
  /* The CFA in a roundabout way: %rbp + (1 != 0 ? 2 << 3 : 0). */
  uncoil_jit_set_cfa_expression(b, EMIT(&a, "\x90"), "\x76\0\x31\x28\1\0\x30\x32\x08\3\x24\x22",
                                12);
  uncoil_jit_set_cfa(b, EMIT(&a, "\x90"), UNCOIL_RBP, 16);
  EMIT(&a, "\xe9\x2c\x01\0\0"); /* jmp over 300 bytes */
  a.size += 300;
  uncoil_jit_reset_stack(b, EMIT(&a, "\x48\x8d\x65\xf8"), -8);
  EMIT(&a, "\xeb\x03"); /* jmp over the first epilogue */
  for (int i = 0; i < 2; i++) {
    uncoil_jit_begin_epilogue(b);
    uncoil_jit_pop(b, EMIT(&a, "\x5b"), UNCOIL_RBX);
    uncoil_jit_pop(b, EMIT(&a, "\x5d"), UNCOIL_RBP);
    uncoil_jit_end_epilogue(b, EMIT(&a, "\xc3"));
  }
  REQUIRE_OK(uncoil_jit_commit(b, code, a.size));
  __asm__ volatile("mov $77, %%ebx; call *%0" : : "r"(code) : "rbx", "memory");
}

int main(int argc, char **argv) {
  REQUIRE(argc == 2);
  code = map_code(1 << 16);
  if (strcmp(argv[1], "attach") == 0)
    innermost = run_debugger;
  if (strcmp(argv[1], "batches") == 0)
    batches();
  else if (strcmp(argv[1], "removals") == 0)
    removals();
  else if (strcmp(argv[1], "one-by-one") == 0)
    one_by_one();
  else if (strcmp(argv[1], "expression") == 0)
    in_scratch_register();
  else if (strcmp(argv[1], "shapes") == 0)
    every_shape();
  else
    nested();
  return 0;
}
