// Writes .eh_frame and .eh_frame_hdr as the LSB (10.6) lays them out.
#include "image.h"

#include <string.h>

struct table usual_table(void) {
  static const uint8_t at_entry[] = {DW_CFA_def_cfa, RSP, 8, DW_CFA_offset + RETURN_ADDRESS, 1};
  static const uint8_t at_call[] = {TRUE_RULES};
  return (struct table){.version = 1,
                        .augmentation = "zPLR",
                        .code_alignment = 1,
                        .data_alignment = -8,
                        .return_column = RETURN_ADDRESS,
                        .personality_encoding =
                            DW_EH_PE_indirect | DW_EH_PE_pcrel | DW_EH_PE_sdata4,
                        .lsda_encoding = DW_EH_PE_pcrel | DW_EH_PE_sdata4,
                        .fde_encoding = DW_EH_PE_pcrel | DW_EH_PE_sdata4,
                        .initial_rules = {at_entry, sizeof at_entry},
                        .rules = {at_call, sizeof at_call},
                        .end = SPECIMEN_SIZE};
}

static void put_bytes(struct image *image, const void *bytes, size_t size) {
  memcpy(image->at, bytes, size);
  image->at += size;
}

static void put(struct image *image, uint64_t value, size_t size) {
  put_bytes(image, &value, size);
}

static void put_leb128(struct image *image, uint64_t value, bool is_signed) {
  while (is_signed ? value + 64 >= 128 : value >= 128) {
    put(image, value | 0x80, 1);
    value = is_signed ? (uint64_t)((int64_t)value >> 7) : value >> 7;
  }
  put(image, value & 0x7f, 1);
}

static void put_number(struct image *image, uint8_t encoding, uint64_t value) {
  const int format = encoding & 7;
  if (format == DW_EH_PE_uleb128)
    put_leb128(image, value, (encoding & 8) != 0);
  else
    put(image, value, format == DW_EH_PE_udata2 ? 2 : format == DW_EH_PE_udata4 ? 4 : 8);
}

// Each kind of pointer has a word of its own to be indirect through.
enum slot { PERSONALITY_SLOT, LSDA_SLOT, OTHER_SLOT };

static void put_pointer(struct image *image, uint8_t encoding, uint64_t value, enum slot slot) {
  if (encoding == DW_EH_PE_omit)
    return;
  if (encoding & DW_EH_PE_indirect)
    value = (uintptr_t)memcpy(image->base + IMAGE_SLOTS + 8 * (size_t)slot, &value, sizeof value);
  while (encoding == DW_EH_PE_aligned && (uintptr_t)image->at % 8 != 0)
    put(image, 0, 1);
  const uint8_t *const bases[8] = {[DW_EH_PE_pcrel >> 4] = image->at,
                                   [DW_EH_PE_textrel >> 4] = image->text_base,
                                   [DW_EH_PE_datarel >> 4] = image->data_base,
                                   [DW_EH_PE_funcrel >> 4] = image->code};
  put_number(image, encoding, value - (uintptr_t)bases[encoding >> 4 & 7]);
}

// Returns where the record's body begins.
static uint8_t *begin_record(struct image *image, bool is_long) {
  put(image, UINT32_MAX, 4);
  if (is_long)
    put(image, 0, 8);
  return image->at;
}

static void end_record(struct image *image, uint8_t *body, bool is_long, struct bytes rules) {
  put_bytes(image, rules.at, rules.size);
  while ((uintptr_t)image->at % 8 != 0)
    put(image, DW_CFA_nop, 1);
  const uint64_t length = (uint64_t)(image->at - body);
  const size_t size = is_long ? 8 : 4;
  memcpy(body - size, &length, size);
  memset(image->at, 0, 4);
}

static void put_cie_augmentation(struct image *image, const struct table *table) {
  uint8_t *length = image->at++;
  for (const char *letter = table->augmentation + 1; *letter != '\0'; letter++) {
    if (*letter == 'P') {
      put(image, table->personality_encoding, 1);
      put_pointer(image, table->personality_encoding, (uintptr_t)image->base + IMAGE_THUNK,
                  PERSONALITY_SLOT);
    } else if (*letter == 'L' || *letter == 'R') {
      put(image, *letter == 'L' ? table->lsda_encoding : table->fde_encoding, 1);
    } else if (*letter != 'S') {
      put(image, 0x3f3f, 2); // No instruction, so it cannot be run by mistake.
    }
  }
  *length = (uint8_t)(image->at - length - 1);
}

void add_cie(struct image *image, const struct table *table) {
  image->cie = image->at;
  uint8_t *body = begin_record(image, table->has_long_cie);
  put(image, 0, 4);
  put(image, table->version, 1);
  put_bytes(image, table->augmentation, strlen(table->augmentation) + 1);
  if (table->version == 4) {
    put(image, sizeof(void *), 1);
    put(image, 0, 1); // No segment selector.
  }
  put_leb128(image, table->code_alignment, false);
  put_leb128(image, (uint64_t)table->data_alignment, true);
  put(image, table->return_column, 1);
  if (table->augmentation[0] == 'z')
    put_cie_augmentation(image, table);
  end_record(image, body, table->has_long_cie, table->initial_rules);
}

void add_fde(struct image *image, const struct table *table) {
  uint8_t *begin = image->code + table->begin;
  need(image->fde_count < 8, "room for another FDE");
  image->index[image->fde_count].begin = begin;
  image->index[image->fde_count++].fde = image->fde = image->at;

  uint8_t *body = begin_record(image, table->has_long_fde);
  put(image, (uint64_t)(body - image->cie), 4);
  const uint8_t encoding = strchr(table->augmentation, 'R') ? table->fde_encoding : DW_EH_PE_absptr;
  put_pointer(image, encoding, (uintptr_t)begin, OTHER_SLOT);
  put_number(image, encoding, (uint64_t)(table->end - table->begin));
  if (table->augmentation[0] == 'z') {
    uint8_t *length = image->at++;
    if (strchr(table->augmentation, 'L'))
      put_pointer(image, table->lsda_encoding, specimen.lsda, LSDA_SLOT);
    *length = (uint8_t)(image->at - length - 1);
  }
  end_record(image, body, table->has_long_fde, table->rules);
}

void write_header(struct image *image, uint8_t table_encoding) {
  struct image header = *image;
  header.at = header.data_base = image->header;
  const uint8_t pointer_encoding = DW_EH_PE_pcrel | DW_EH_PE_sdata4;
  const uint8_t count_encoding = table_encoding == DW_EH_PE_omit ? DW_EH_PE_omit : DW_EH_PE_udata4;
  put_bytes(&header, (const uint8_t[]){1, pointer_encoding, count_encoding, table_encoding}, 4);
  put_pointer(&header, pointer_encoding, (uintptr_t)image->records, OTHER_SLOT);
  put_pointer(&header, count_encoding, image->fde_count, OTHER_SLOT);
  for (size_t i = 0; i < image->fde_count; i++) {
    put_pointer(&header, table_encoding, (uintptr_t)image->index[i].begin, OTHER_SLOT);
    put_pointer(&header, table_encoding, (uintptr_t)image->index[i].fde, OTHER_SLOT);
  }
}

struct image *describe(struct image *image, struct table table) {
  add_cie(image, &table);
  add_fde(image, &table);
  write_header(image, USUAL_HEADER);
  return image;
}
