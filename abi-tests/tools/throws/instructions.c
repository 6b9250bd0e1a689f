// The decoder that follows landing pads splits a real library's code as objdump does.
//
// RUN: %cc -O1 -I%root %include %s %root/unwind/throws/instruction.c \
// RUN:   %root/unwind/core/dwarf/reader.c -o %t
// RUN: objdump -d -j .text --insn-width=16 $(%cc -print-file-name=libm.so.6) | cut -sf2 | %t
#include <stdio.h>
#include <stdlib.h>

#include "require.h"
#include "unwind/throws/instruction.h"

int main(void) {
  enum { WAIT = 0x9b }; // objdump joins it to the next instruction.
  size_t agreed = 0, refused = 0;
  for (char line[256]; fgets(line, sizeof line, stdin) != NULL;) {
    uint8_t bytes[32] = {0};
    size_t size = 0;
    for (char *at = line; *at > ' '; at++)
      bytes[size++] = (uint8_t)strtoul(at, &at, 16);
    struct reader code = {bytes, bytes + sizeof bytes, false};
    struct instruction instruction;
    if (bytes[0] == WAIT || !instruction_read(&code, &instruction)) {
      refused++;
      continue;
    }
    if (code.at != bytes + size)
      fputs(line, stderr);
    REQUIRE(code.at == bytes + size);
    agreed++;
    code = (struct reader){bytes, bytes + size - 1, false};
    REQUIRE(!instruction_read(&code, &instruction));
  }
  printf("%zu agreed, %zu refused\n", agreed, refused);
  REQUIRE(agreed > 10000 && refused < agreed / 100);
}
