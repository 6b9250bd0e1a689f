// Lets a test write unwind tables byte by byte, for one function whose frame is known. No linker
// sees them, so they can be as rare or as wrong as the test likes.
//
// At its call, the specimen has:      CFA -  8  the return address
//   rsp = CFA - 48                    CFA - 16  the caller's rbp
//   rbp = CFA - 40                    CFA - 24  the caller's rbx
//   rbx = 1000                        CFA - 32  the caller's r12
//   r12 = the caller's rbx            CFA - 40  the CFA
//   r13 to r15 untouched              CFA - 48  the CFA
#ifndef CONFORMANCE_IMAGE_H
#define CONFORMANCE_IMAGE_H

#include "dwarf.h"
#include "harness.h"

// Offsets in the specimen's code.
enum { SPECIMEN_CALL = 32, SPECIMEN_RETURN = 38, SPECIMEN_SIZE = 56 };

// The plainest true rules at that call.
#define CFA_RULE DW_CFA_def_cfa, RSP, 48
#define RBX_RULE DW_CFA_offset + RBX, 3
#define OTHER_RULES DW_CFA_offset + RBP, 2, DW_CFA_offset + R12, 4
#define REGISTER_RULES RBX_RULE, OTHER_RULES
#define TRUE_RULES CFA_RULE, REGISTER_RULES
// A false rule that does no harm: it gives rbx the caller's rbp.
#define FALSE_RBX_RULE DW_CFA_offset + RBX, 2

struct bytes {
  const uint8_t *at;
  size_t size;
};
#define BYTES(...)                                                                                 \
  ((struct bytes){(const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__})})

// A CIE and an FDE. usual_table() is true of the specimen, and in the form that compilers use.
struct table {
  uint8_t version;
  const char *augmentation; // An unknown letter gets two bytes of data.
  uint8_t code_alignment;
  int8_t data_alignment;
  uint8_t return_column;
  uint8_t personality_encoding, lsda_encoding, fde_encoding;
  bool has_long_cie, has_long_fde; // Use the 64-bit form of the length.
  struct bytes initial_rules, rules;
  int64_t begin, end; // The FDE's range, from the specimen's first instruction.
};
struct table usual_table(void);

// Memory with a copy of the specimen and room for tables, followed by an unreadable page.
struct image {
  uint8_t *base, *code, *unreadable;
  uint8_t *header, *records; // .eh_frame_hdr and .eh_frame.
  uint8_t *cie, *fde;        // The last ones written.
  uint8_t *at;               // Where the next record goes.
  uint8_t *text_base, *data_base;
  void *handle;
  size_t fde_count;
  struct {
    uint8_t *begin, *fde;
  } index[8];
};

// An image that dlopen has loaded, and one in anonymous memory as a JIT makes them. A test's second
// run gets the same ones again. The newest image is the one that `specimen` describes.
struct image *new_module(void);
struct image *new_jit_image(void);
void unload_module(struct image *image);
// Moves .eh_frame from after the code to before it, so that offsets to the code are positive.
void put_records_first(struct image *image);

// Each leaves a terminator after its record. FDEs must come in order of address.
void add_cie(struct image *image, const struct table *table);
void add_fde(struct image *image, const struct table *table);
// With DW_EH_PE_omit, the header has no search table.
void write_header(struct image *image, uint8_t table_encoding);
enum { USUAL_HEADER = DW_EH_PE_datarel | DW_EH_PE_sdata4 };

// Writes a CIE, an FDE and a header.
struct image *describe(struct image *image, struct table table);

// Throws through the specimen to a handler in inner, and says how inner landed.
void throw_through_specimen(void);
// The same in a new module that has this table, or the usual one with these rules.
void throw_with_table(struct table table);
void load_with_rules(struct bytes rules);
#define THROW_WITH_RULES(...) (load_with_rules(BYTES(__VA_ARGS__)), throw_through_specimen())

// Throws likewise, and says "rbx = VALUE" as inner's landing pad found it.
void say_rbx_after_throw(void);
// Makes the expression the rule for rbx, to show its value.
#define EVALUATE(...)                                                                              \
  (load_with_rules(BYTES(CFA_RULE, OTHER_RULES, DW_CFA_val_expression, RBX, BLOCK(__VA_ARGS__))),  \
   say_rbx_after_throw())

// Says "contained" if a throw through the specimen fails with an error code or lands intact, and a
// backtrace ends. `damage`, if not null, runs first, below the specimen.
void say_if_contained(void (*damage)(void));

// Where things are in an image. The gap before the code is for functions that begin early.
enum {
  IMAGE_HEADER = 0x1000,
  IMAGE_EARLY_RECORDS = 0x17000,
  IMAGE_CODE = 0x18000,
  IMAGE_THUNK = 0x18800,
  IMAGE_SLOTS = 0x18900,
  IMAGE_LSDA = 0x18a00,
  IMAGE_RECORDS = 0x19000,
  IMAGE_UNREADABLE = 0x1a000,
  IMAGE_DYNAMIC = 0x1b000,
  IMAGE_SIZE = 0x1c000
};

#endif
