#include "unwind/arch/cpu.h"

int64_t system_call(int64_t number, uint64_t first, uint64_t second, uint64_t third,
                    uint64_t fourth, uint64_t fifth) {
  register int64_t x8 __asm__("x8") = number;
  register uint64_t x0 __asm__("x0") = first;
  register uint64_t x1 __asm__("x1") = second;
  register uint64_t x2 __asm__("x2") = third;
  register uint64_t x3 __asm__("x3") = fourth;
  register uint64_t x4 __asm__("x4") = fifth;
  register uint64_t x5 __asm__("x5") = 0;
  __asm__ volatile("svc #0"
                   : "+r"(x0)
                   : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5)
                   : "memory");
  return (int64_t)x0;
}

void tell_valgrind(const uint64_t request[6]) {
  register uint64_t result __asm__("x3") = 0;
  register const uint64_t *arguments __asm__("x4") = request;
  __asm__ volatile("ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; ror x12, x12, #61\n"
                   "orr x10, x10, x10"
                   : "+r"(result)
                   : "r"(arguments)
                   : "cc", "memory");
}
