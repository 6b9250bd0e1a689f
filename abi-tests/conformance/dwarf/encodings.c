// Pointer encodings. Most are tried on the pointer to the LSDA, which a personality can show.
// DW_EH_PE_textrel and DW_EH_PE_datarel need bases, which on x86-64 only registration gives.
#include "../harness/image.h"

#include <sys/mman.h>

static void say_lsda(const struct visit *visit) {
  if (visit->frame == &specimen) {
    say("%s", name_of(_Unwind_GetLanguageSpecificData(visit->context)));
    leave();
  }
}

static struct image *encode_lsda(struct image *image, uint8_t encoding) {
  struct table table = usual_table();
  table.lsda_encoding = encoding;
  script.on_personality = say_lsda;
  return describe(image, table);
}

static void read_back_from(struct image *image, uint8_t encoding) {
  encode_lsda(image, encoding);
  run_through(&specimen, raise_exception);
}

// The LSDA lies before the tables here, so a relative pointer to it is negative.
static void read_back(uint8_t encoding) {
  read_back_from(new_module(), encoding);
}

// LSB 10.5.1: DW_EH_PE_absptr is a whole pointer.
TEST(pe_absptr) {
  read_back(DW_EH_PE_absptr);
  // CHECK: the LSDA of specimen
}

// LSB 10.5.1: DW_EH_PE_uleb128 is an unsigned LEB128 number.
TEST(pe_uleb128) {
  read_back(DW_EH_PE_uleb128);
  // CHECK: the LSDA of specimen
}

// LSB 10.5.1: DW_EH_PE_udata2 is two bytes, with no sign in the top bit.
TEST(pe_udata2) {
  struct image *image = new_module();
  image->at = image->records = (uint8_t *)specimen.lsda - 0xa000;
  read_back_from(image, DW_EH_PE_pcrel | DW_EH_PE_udata2);
  // CHECK: the LSDA of specimen
}

// LSB 10.5.1: DW_EH_PE_udata4 is four bytes, with no sign in the top bit.
TEST(pe_udata4) {
  struct image *image = new_module();
  void *page = mmap((void *)0xc0de0000, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  need(page == (void *)0xc0de0000, "a page below 4 GiB");
  specimen.lsda = (uintptr_t)page;
  read_back_from(image, DW_EH_PE_udata4);
  munmap(page, 1);
  // CHECK: the LSDA of specimen
}

// LSB 10.5.1: DW_EH_PE_udata8 is eight bytes.
TEST(pe_udata8) {
  read_back(DW_EH_PE_udata8);
  // CHECK: the LSDA of specimen
}

// LSB 10.5.1: DW_EH_PE_sleb128 is a signed LEB128 number.
TEST(pe_sleb128) {
  read_back(DW_EH_PE_pcrel | DW_EH_PE_sleb128);
  // CHECK: the LSDA of specimen
}

// LSB 10.5.1: DW_EH_PE_sdata2 is two bytes, signed.
TEST(pe_sdata2) {
  read_back(DW_EH_PE_pcrel | DW_EH_PE_sdata2);
  // CHECK: the LSDA of specimen
}

// LSB 10.5.1: DW_EH_PE_sdata4 is four bytes, signed.
TEST(pe_sdata4) {
  read_back(DW_EH_PE_pcrel | DW_EH_PE_sdata4);
  // CHECK: the LSDA of specimen
}

// LSB 10.5.1: DW_EH_PE_sdata8 is eight bytes, signed.
TEST(pe_sdata8) {
  read_back(DW_EH_PE_pcrel | DW_EH_PE_sdata8);
  // CHECK: the LSDA of specimen
}

// LSB 10.5.1: DW_EH_PE_pcrel is relative to the pointer's own address.
TEST(pe_pcrel) {
  read_back(DW_EH_PE_pcrel | DW_EH_PE_absptr);
  // CHECK: the LSDA of specimen
}

// LSB 10.5.1: DW_EH_PE_funcrel is relative to the start of the function.
TEST(pe_funcrel) {
  read_back(DW_EH_PE_funcrel | DW_EH_PE_udata4);
  // CHECK: the LSDA of specimen
}

// LSB 10.5.1: DW_EH_PE_aligned is a whole pointer at the next multiple of eight.
TEST(pe_aligned) {
  read_back(DW_EH_PE_aligned);
  // CHECK: the LSDA of specimen
}

// GNU: DW_EH_PE_indirect gives the address of the pointer.
TEST(pe_indirect) {
  read_back(DW_EH_PE_indirect | DW_EH_PE_pcrel | DW_EH_PE_sdata4);
  // CHECK: the LSDA of specimen
}

// LSB 10.5.1: DW_EH_PE_omit means that there is no pointer.
TEST(pe_omit) {
  read_back(DW_EH_PE_omit);
  // CHECK: 0
}

static void read_back_with_bases(uint8_t encoding) {
  static struct frame_storage storage;
  struct image *image = encode_lsda(new_jit_image(), encoding);
  __register_frame_info_bases(image->records, &storage, image->text_base, image->data_base);
  run_through(&specimen, raise_exception);
  __deregister_frame_info_bases(image->records);
}

// LSB 10.5.1; GNU: DW_EH_PE_textrel is relative to the registered text base.
TEST(pe_textrel) {
  read_back_with_bases(DW_EH_PE_textrel | DW_EH_PE_udata4);
  // CHECK: the LSDA of specimen
}

// LSB 10.5.1; GNU: DW_EH_PE_datarel is relative to the registered data base.
TEST(pe_datarel) {
  read_back_with_bases(DW_EH_PE_datarel | DW_EH_PE_udata4);
  // CHECK: the LSDA of specimen
}

static void throw_with_fde_encoding(uint8_t encoding) {
  struct image *image = new_module();
  if ((encoding & 8) == 0)
    put_records_first(image);
  struct table table = usual_table();
  table.fde_encoding = encoding;
  describe(image, table);
  throw_through_specimen();
}

// LSB 10.6.1: An FDE's range may be absolute.
TEST(fde_absolute) {
  throw_with_fde_encoding(DW_EH_PE_absptr);
  throw_with_fde_encoding(DW_EH_PE_udata8);
  // CHECK: inner landed intact
  // CHECK: inner landed intact
}

// LSB 10.6.1: An FDE's range may be relative and signed, in each width.
TEST(fde_signed) {
  throw_with_fde_encoding(DW_EH_PE_pcrel | DW_EH_PE_sdata2);
  throw_with_fde_encoding(DW_EH_PE_pcrel | DW_EH_PE_sdata4);
  throw_with_fde_encoding(DW_EH_PE_pcrel | DW_EH_PE_sdata8);
  // CHECK: inner landed intact
  // CHECK: inner landed intact
  // CHECK: inner landed intact
}

// LSB 10.6.1: An FDE's range may be relative and unsigned, in each width.
TEST(fde_unsigned) {
  throw_with_fde_encoding(DW_EH_PE_pcrel | DW_EH_PE_udata2);
  throw_with_fde_encoding(DW_EH_PE_pcrel | DW_EH_PE_udata4);
  throw_with_fde_encoding(DW_EH_PE_pcrel | DW_EH_PE_udata8);
  // CHECK: inner landed intact
  // CHECK: inner landed intact
  // CHECK: inner landed intact
}

// LSB 10.6.1: An FDE's range may be in LEB128.
TEST(fde_leb128) {
  throw_with_fde_encoding(DW_EH_PE_pcrel | DW_EH_PE_uleb128);
  throw_with_fde_encoding(DW_EH_PE_pcrel | DW_EH_PE_sleb128);
  // CHECK: inner landed intact
  // CHECK: inner landed intact
}

static void find_personality(uint8_t encoding) {
  struct table table = usual_table();
  table.personality_encoding = encoding;
  describe(new_module(), table);
  script.on_personality = say_lsda;
  run_through(&specimen, raise_exception);
}

// LSB 10.6.1: A personality may be given directly, absolute or relative.
TEST(personality_direct) {
  find_personality(DW_EH_PE_absptr);
  find_personality(DW_EH_PE_pcrel | DW_EH_PE_sdata4);
  // CHECK: the LSDA of specimen
  // CHECK: the LSDA of specimen
}

// GNU: A personality may be given through a slot, absolute or relative.
TEST(personality_indirect) {
  find_personality(DW_EH_PE_indirect | DW_EH_PE_absptr);
  find_personality(DW_EH_PE_indirect | DW_EH_PE_pcrel | DW_EH_PE_sdata8);
  // CHECK: the LSDA of specimen
  // CHECK: the LSDA of specimen
}
