/* A function's description while it is being made. Each part is encoded as it is given. */
#pragma once

#include "unwind/include/uncoil/jit.h"
#include "unwind/jit/writer.h"

enum { MAX_CODE_SIZE = INT32_MAX };

/* The frame at the latest offset. Distances are measured down from the CFA. */
struct frame_layout {
  enum { CFA_FROM_STACK, CFA_FROM_FRAME_REGISTER, CFA_FROM_EXPRESSION } cfa;
  uncoil_register frame_register;
  int64_t frame_depth, stack_depth;    /* To where the frame register and the SP point. */
  uint32_t saved;                      /* A bit for each register that has a slot. */
  uint32_t pushed;                     /* For each whose latest slot was made by a push. */
  int32_t slot[UNCOIL_REGISTER_COUNT]; /* From the CFA. */
};

struct frame_description {
  struct writer instructions;
  size_t offset;   /* Of the latest change. */
  size_t location; /* Where the instructions have got to: not every change needs one. */
  struct frame_layout now, before_epilogue;
  bool is_in_epilogue;
};

struct pad_description {
  struct writer call_sites;
  size_t end; /* Of the latest range. */
  size_t last_pad;
  bool catches;
  uncoil_catch_filter filter;
};

struct line_description {
  struct writer files, program; /* As .debug_line has them. */
  size_t offset;
  uint32_t file, line; /* Of the latest row; 0 before the first. */
};

struct uncoil_jit_builder {
  uncoil_status status; /* The first error. */
  size_t blamed_offset; /* What that is about, or what is being checked; SIZE_MAX for no offset. */
  struct frame_description frame;
  struct pad_description pads;
  struct line_description lines;
  uint64_t personality; /* 0 for the default. */
  const void *personality_data;
  bool is_for_others; /* Other unwinders will be given the FDE. */
  uint8_t instruction_storage[96];
  char name[];
};

static inline bool builder_is_sound(const uncoil_jit_builder *builder) {
  return builder != NULL && builder->status == UNCOIL_OK;
}

/* Returns whether the builder is still sound, having failed it with `error` unless `holds`. */
static inline bool builder_require(uncoil_jit_builder *builder, bool holds, uncoil_status error) {
  if (!holds && builder_is_sound(builder))
    builder->status = error;
  return builder_is_sound(builder);
}

/* Says which offset the next checks are about. */
static inline void builder_blame(uncoil_jit_builder *builder, size_t offset) {
  if (builder_is_sound(builder))
    builder->blamed_offset = offset;
}

static inline bool builder_require_offset(uncoil_jit_builder *builder, size_t offset,
                                          size_t lowest) {
  builder_blame(builder, offset);
  return builder_require(builder, offset <= MAX_CODE_SIZE, UNCOIL_OFFSET_OUT_OF_RANGE) &&
         builder_require(builder, offset >= lowest, UNCOIL_OFFSET_OUT_OF_ORDER);
}

/* Writes the landing pads' table for a function of `size` bytes, whose JIT chose `personality` or else
   0. It is the builder's last change to `pads`. */
void put_pad_table(struct writer *out, struct pad_description *pads, size_t size,
                   uint64_t personality);

/* The personality that goes in the function's CIE, or 0 for none. */
uint64_t personality_for(const struct pad_description *pads, uint64_t chosen);

/* Whether there are other unwinders to tell. The first call finds out, and the answer never changes.
   These use the loader, so the registry's lock must not be held. A zero length follows the FDE. */
bool other_unwinders_exist(void);
void other_unwinders_add(const void *fde);
void other_unwinders_remove(const void *fde);

/* Needs no lock. A failure gets one message, and is no error. */
void perf_map_add(uint64_t start, uint64_t size, const char *name);
