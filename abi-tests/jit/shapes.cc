// Every way to describe a frame gives the caller's registers at every instruction. The processor's
// trap flag stops at each, and a throw then passes through the same code.
// RUN: %cxx -O1 %include %s %link -o %t
// RUN: %unwound %t | FileCheck %s
// RUN: %unwound UNCOIL_CACHE=off %t | FileCheck %s
#include "Inputs/generated.h"

#include <initializer_list>
#include <signal.h>
#include <ucontext.h>

// Calls function(callee) with the trap flag on, and each callee-saved register holding 100 more
// than its DWARF number.
extern "C" void single_step(void (*callee)(), relay function);
extern "C" const char single_step_return[];
uint64_t single_step_rsp;
asm(".text\n"
    "single_step:\n"
    "  push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15; push %rax\n"
    "  mov $103, %ebx; mov $106, %ebp; mov $112, %r12d; mov $113, %r13d\n"
    "  mov $114, %r14d; mov $115, %r15d; mov %rsp, single_step_rsp(%rip)\n"
    "  pushf; orl $0x100, (%rsp); popf\n"
    "  call *%rsi\n"
    "single_step_return:\n"
    "  pushf; andl $~0x100, (%rsp); popf\n"
    "  pop %rax; pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx; ret");

static int instructions_checked;

static void check_instruction(int, siginfo_t *, void *ucontext) {
  uncoil_cursor cursor;
  char name[8];
  REQUIRE_OK(uncoil_cursor_init_signal(&cursor, ucontext));
  if (uncoil_jit_frame_name(uncoil_cursor_registers(&cursor), name, sizeof name) != UNCOIL_OK)
    return;
  REQUIRE_OK(uncoil_cursor_step(&cursor));
  REQUIRE(uncoil_cursor_found_by(&cursor) == UNCOIL_FOUND_BY_TABLE);
  const uncoil_registers *caller = uncoil_cursor_registers(&cursor);
  REQUIRE(caller->value[UNCOIL_RIP] == (uintptr_t)single_step_return);
  REQUIRE(caller->value[UNCOIL_RSP] == single_step_rsp);
  for (unsigned reg : {UNCOIL_RBX, UNCOIL_RBP, UNCOIL_R12, UNCOIL_R13, UNCOIL_R14, UNCOIL_R15})
    REQUIRE((caller->known >> reg & 1) != 0 && caller->value[reg] == 100 + reg);
  instructions_checked++;
}

#define CALL "\xff\xd7" // call *%rdi
#define RET "\xc3"

static void pushes(assembler *a, uncoil_jit_builder *b) {
  uncoil_jit_push(b, EMIT(a, "\x53"), UNCOIL_RBX);
  uncoil_jit_push(b, EMIT(a, "\x41\x57"), UNCOIL_R15);
  EMIT(a, "\x31\xdb\x4d\x31\xff");                 // xor %ebx, %ebx; xor %r15, %r15
  uncoil_jit_push(b, EMIT(a, "\x53"), UNCOIL_RBX); // No longer the caller's.
  EMIT(a, CALL);
  uncoil_jit_pop(b, EMIT(a, "\x5b"), UNCOIL_RBX);
  uncoil_jit_pop(b, EMIT(a, "\x41\x5f"), UNCOIL_R15);
  uncoil_jit_pop(b, EMIT(a, "\x5b"), UNCOIL_RBX);
  uncoil_jit_allocate(b, EMIT(a, "\x6a\x00"), 8); // push $0, over the slot that held %rbx
  uncoil_jit_pop(b, EMIT(a, "\x58"), UNCOIL_RAX);
  EMIT(a, RET);
}

static void frame_pointer(assembler *a, uncoil_jit_builder *b) {
  uncoil_jit_push(b, EMIT(a, "\x55"), UNCOIL_RBP);
  uncoil_jit_set_frame_register(b, EMIT(a, "\x48\x89\xe5"), UNCOIL_RBP, 0);
  EMIT(a, "\x48\x83\xe4\x80" CALL);              // and $-128, %rsp
  uncoil_jit_reset_stack(b, EMIT(a, "\xc9"), 0); // leave
  uncoil_jit_pop(b, a->size, UNCOIL_RBP);
  EMIT(a, RET);
}

static void displaced_frame_register(assembler *a, uncoil_jit_builder *b) {
  uncoil_jit_push(b, EMIT(a, "\x53"), UNCOIL_RBX);
  uncoil_jit_push(b, EMIT(a, "\x41\x54"), UNCOIL_R12);
  // lea 64(%rsp), %rbx, which is above the CFA
  uncoil_jit_set_frame_register(b, EMIT(a, "\x48\x8d\x5c\x24\x40"), UNCOIL_RBX, 64);
  EMIT(a, "\x4d\x31\xe4\x48\x83\xe4\x80" CALL);                // xor %r12, %r12; and $-128, %rsp
  uncoil_jit_reset_stack(b, EMIT(a, "\x48\x8d\x63\xc0"), -64); // lea -64(%rbx), %rsp
  uncoil_jit_pop(b, EMIT(a, "\x41\x5c"), UNCOIL_R12);
  uncoil_jit_pop(b, EMIT(a, "\x5b"), UNCOIL_RBX);
  EMIT(a, RET);
}

static void moves(assembler *a, uncoil_jit_builder *b) {
  uncoil_jit_allocate(b, EMIT(a, "\x48\x81\xec\x08\x10\x00\x00"), 4104);
  uncoil_jit_save(b, EMIT(a, "\x4c\x89\x2c\x24"), UNCOIL_R13, -4112); // mov %r13, (%rsp)
  EMIT(a, "\x4d\x31\xed" CALL);                                       // xor %r13, %r13
  uncoil_jit_restore(b, EMIT(a, "\x4c\x8b\x2c\x24"), UNCOIL_R13);     // mov (%rsp), %r13
  EMIT(a, "\x48\x89\x24\x24");                                        // mov %rsp, (%rsp)
  uncoil_jit_allocate(b, EMIT(a, "\x48\x81\xc4\x08\x10\x00\x00"), -4104);
  EMIT(a, RET);
}

static void moved_return_address(assembler *a, uncoil_jit_builder *b) {
  uncoil_jit_allocate(b, EMIT(a, "\xff\x34\x24"), 8); // push (%rsp)
  uncoil_jit_save(b, a->size, UNCOIL_RIP, -16);
  EMIT(a, "\x48\x89\x64\x24\x08" CALL);                // mov %rsp, 8(%rsp)
  uncoil_jit_allocate(b, EMIT(a, "\x8f\x04\x24"), -8); // pop (%rsp)
  uncoil_jit_restore(b, a->size, UNCOIL_RIP);
  EMIT(a, RET);
}

static void early_epilogue(assembler *a, uncoil_jit_builder *b) {
  uncoil_jit_push(b, EMIT(a, "\x53"), UNCOIL_RBX);
  EMIT(a, "\x31\xdb\xeb\x02"); // xor %ebx, %ebx; jmp over the epilogue
  uncoil_jit_begin_epilogue(b);
  uncoil_jit_pop(b, EMIT(a, "\x5b"), UNCOIL_RBX);
  uncoil_jit_end_epilogue(b, EMIT(a, RET));
  EMIT(a, CALL "\xeb\xfa"); // jmp back to it
}

static void cfa_in_memory(assembler *a, uncoil_jit_builder *b) {
  uncoil_jit_set_cfa(b, EMIT(a, "\x48\x89\xe0"), UNCOIL_RAX, 8); // mov %rsp, %rax
  EMIT(a, "\x48\x83\xe4\x80\x50");                               // and $-128, %rsp; push %rax
  uncoil_jit_set_cfa_indirect(b, a->size, UNCOIL_RSP, 0, 8);
  static const uint8_t expression[] = {0x77, 8, 0x06, 0x38, 0x22}; // *(%rsp + 8) + 8
  uncoil_jit_set_cfa_expression(b, EMIT(a, "\x50"), expression, sizeof expression);
  EMIT(a, CALL);
  uncoil_jit_set_cfa(b, EMIT(a, "\x5c"), UNCOIL_RSP, 8); // pop %rsp
  EMIT(a, RET);
}

// Distances on both sides of each limit of DW_CFA_advance_loc and its longer forms.
static void long_gaps(assembler *a, uncoil_jit_builder *b) {
  for (uint32_t distance : {63, 64, 255, 256, 65535, 65536}) {
    const uint32_t skipped = distance - 6;
    EMIT(a, "\xe9"); // jmp
    emit(a, &skipped, sizeof skipped);
    a->size += skipped;
    uncoil_jit_allocate(b, EMIT(a, "\x50"), 8);
  }
  uncoil_jit_allocate(b, EMIT(a, "\x50"), 8);
  uncoil_jit_allocate(b, EMIT(a, CALL "\x48\x83\xc4\x38"), -56);
  EMIT(a, RET);
}

// Its table is larger than a slab of the store.
static void many_changes(assembler *a, uncoil_jit_builder *b) {
  uncoil_jit_allocate(b, EMIT(a, "\x50"), 8);
  const uint32_t skipped = 40000;
  EMIT(a, "\xe9"); // jmp
  emit(a, &skipped, sizeof skipped);
  for (uint32_t i = 0; i < skipped / 2; i++) {
    uncoil_jit_allocate(b, EMIT(a, "\x50"), 8);
    uncoil_jit_allocate(b, EMIT(a, "\x58"), -8);
  }
  uncoil_jit_allocate(b, EMIT(a, CALL "\x58"), -8);
  EMIT(a, RET);
}

static void test(const char *name, void (*generate)(assembler *, uncoil_jit_builder *)) {
  printf("%s:", name);
  for (int flags : {0, MAP_32BIT}) { // Near its table, and too far for 32-bit pointers.
    assembler a = {map_code_with(1 << 18, flags), 0};
    uncoil_jit_builder *builder = uncoil_jit_begin(name);
    generate(&a, builder);
    REQUIRE_OK(uncoil_jit_commit(builder, a.code, a.size));
    instructions_checked = 0;
    single_step([] {}, (relay)a.code);
    REQUIRE(throws_through((relay)a.code));
    REQUIRE_OK(uncoil_jit_remove(a.code));
    printf(" %d", instructions_checked);
  }
  puts("");
}

#define TEST(name) test(#name, name)

int main() {
  struct sigaction action = {};
  action.sa_sigaction = check_instruction;
  action.sa_flags = SA_SIGINFO;
  sigaction(SIGTRAP, &action, nullptr);
  TEST(pushes);                   // CHECK: pushes: 12 12
  TEST(frame_pointer);            // CHECK: frame_pointer: 6 6
  TEST(displaced_frame_register); // CHECK: displaced_frame_register: 10 10
  TEST(moves);                    // CHECK: moves: 8 8
  TEST(moved_return_address);     // CHECK: moved_return_address: 5 5
  TEST(early_epilogue);           // CHECK: early_epilogue: 7 7
  TEST(cfa_in_memory);            // CHECK: cfa_in_memory: 7 7
  TEST(long_gaps);                // CHECK: long_gaps: 16 16
  TEST(many_changes);             // CHECK: many_changes: 5 5
}
