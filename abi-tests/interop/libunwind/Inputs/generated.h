/* Generated code that keeps no frame pointer, with its unwind table: two copies of a function that
   calls its argument. */
#ifndef TESTS_GENERATED_H
#define TESTS_GENERATED_H

#include <stdint.h>
#include <sys/mman.h>

#include "require.h"

typedef void generated_function(void (*callee)(void));

enum { FUNCTION_BYTES = 32, RETURN_OFFSET = 9 };

struct generated {
  uint8_t code[2][FUNCTION_BYTES];
  uint8_t cie[24];
  struct {
    int32_t length, to_cie, start, size;
    uint8_t rest[16];
  } fdes[2];
  int32_t not_a_terminator;
  /* An .eh_frame_hdr. */
  struct {
    uint8_t encodings[4];
    int32_t to_frames, count, pairs[2][2];
  } header;
};

static inline int32_t distance(const void *from, const void *to) {
  return (int32_t)((const char *)to - (const char *)from);
}

static inline struct generated *generate(void) {
  /* push %rbp; xor %ebp, %ebp; sub $32, %rsp; call *%rdi; add $32, %rsp; pop %rbp; ret */
  static const uint8_t code[] = "\x55\x31\xed\x48\x83\xec\x20\xff\xd7\x48\x83\xc4\x20\x5d\xc3";
  static const uint8_t cie[] = {20, 0,    0,  0, 0,    0,  0, 0, 1,    'z', 'R', 0,
                                1,  0x78, 16, 1, 0x1b, 12, 7, 8, 0x90, 1,   0,   0};
  static const uint8_t rows[16] = {0,  0x41, 14, 16, 0x86, 2,  0x46, 14,
                                   48, 0x46, 14, 16, 0x41, 14, 8};
  struct generated *self = (struct generated *)mmap(
      NULL, sizeof *self, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(self != MAP_FAILED);
  memcpy(self->cie, cie, sizeof cie);
  memcpy(self->header.encodings, "\x01\x1b\x03\x3b", 4);
  self->header.to_frames = distance(&self->header.to_frames, self->cie);
  self->header.count = 2;
  self->not_a_terminator = -2;
  for (int i = 0; i < 2; i++) {
    memcpy(self->code[i], code, sizeof code);
    self->fdes[i].length = sizeof self->fdes[i] - 4;
    self->fdes[i].to_cie = distance(self->cie, &self->fdes[i].to_cie);
    self->fdes[i].start = distance(&self->fdes[i].start, self->code[i]);
    self->fdes[i].size = sizeof code - 1;
    memcpy(self->fdes[i].rest, rows, sizeof rows);
    self->header.pairs[i][0] = distance(&self->header, self->code[i]);
    self->header.pairs[i][1] = distance(&self->header, &self->fdes[i]);
  }
  return self;
}

#endif
