// Frames that realign the stack, or that preserve %rsi and %rdi as ms_abi does, are cached like others.
// Their callers get the registers that libgcc_s gives them.
//
// REQUIRES: x86_64
// RUN: for flag in -UBOTH -DBOTH; do \
// RUN:   %cxx -O2 $flag %include %s -o %t && %t > %t.expected && FileCheck %s < %t.expected || exit; \
// RUN:   for cache in on off; do %preloaded UNCOIL_CACHE=$cache %t | diff %t.expected - || exit; done; \
// RUN: done
// CHECK-COUNT-4: rsi is the CFA: 1, rdi: 55, rbx: 33, 3 destructors, caught 7

#include <alloca.h>
#include <stdio.h>
#include <unwind.h>

// Keeps its CFA in %rsi, which only its callee's table can give back.
extern "C" void trusts_callee(), trusts_callee_return();
asm(".pushsection .text\ntrusts_callee: .cfi_startproc;"
    "push %rbx; .cfi_def_cfa_offset 16; .cfi_offset %rbx, -16; lea 16(%rsp), %rsi;"
    ".cfi_def_cfa %rsi, 0; mov $33, %ebx; mov $55, %edi; sub $32, %rsp; call preserves_more;"
    "trusts_callee_return: ud2; .cfi_endproc\n.popsection");

static int destructors;
static volatile int room = 100;

struct Counted {
  ~Counted() {
    destructors++;
  }
};

static _Unwind_Reason_Code show(_Unwind_Context *context, void *) {
  if (_Unwind_GetIP(context) == reinterpret_cast<_Unwind_Ptr>(trusts_callee_return))
    printf("rsi is the CFA: %d, rdi: %ld, rbx: %ld, ",
           _Unwind_GetGR(context, 4) == _Unwind_GetCFA(context) + 48, _Unwind_GetGR(context, 5),
           _Unwind_GetGR(context, 3));
  return _URC_NO_REASON;
}

[[gnu::noinline]] static void realigns(int depth) {
  const Counted counted;
  alignas(64) char block[64];
  asm volatile("xor %%ebx, %%ebx; xor %%r12d, %%r12d" ::"m"(block), "r"(alloca(room))
               : "rbx", "r12");
  if (depth > 1)
    realigns(depth - 1);
  _Unwind_Backtrace(show, nullptr);
  throw 7;
}

extern "C" [[gnu::ms_abi]] void preserves_more() {
#ifdef BOTH
  alignas(64) char block[64];
  asm volatile("" ::"m"(block), "r"(alloca(room)));
#endif
  realigns(3);
}

int main() {
  for (int round = 0; round < 4; round++) {
    destructors = 0;
    try {
      trusts_callee();
    } catch (int value) {
      printf("%d destructors, caught %d\n", destructors, value);
    }
  }
}
