// A register that is pushed, as an argument is, and dropped without a pop is no longer read from
// that word, which the next call overwrites.
//
// RUN: %cxx -O1 %include %s %link -o %t && %t | FileCheck %s
// CHECK:      no error
// CHECK-NEXT: rbx is 42
#include <cstdio>
#include <cstring>
#include <sys/mman.h>

#include <uncoil/jit.h>

static void fail() {
  throw 1;
}

int main() {
  /* push %rax; push %rbx; add $8, %rsp; call *%rdi; pop %rcx; ret */
  static const char code[] = "\x50\x53\x48\x83\xc4\x08\xff\xd7\x59\xc3";
  void *page = mmap(nullptr, sizeof code, PROT_READ | PROT_WRITE | PROT_EXEC,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(page, code, sizeof code);
  uncoil_jit_builder *builder = uncoil_jit_begin("drops");
  uncoil_jit_push(builder, 1, UNCOIL_RAX);
  uncoil_jit_push(builder, 2, UNCOIL_RBX);
  uncoil_jit_allocate(builder, 6, -8);
  uncoil_jit_pop(builder, 9, UNCOIL_RCX);
  puts(uncoil_status_text(uncoil_jit_commit(builder, page, sizeof code)));

  long kept = 42;
  __asm__ volatile("" : "+b"(kept));
  try {
    reinterpret_cast<void (*)(void (*)())>(page)(fail);
  } catch (int) {
    __asm__ volatile("" : "+b"(kept));
    printf("rbx is %ld\n", kept);
  }
}
