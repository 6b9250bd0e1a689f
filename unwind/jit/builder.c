/* A builder's life, from its start to a function in the registry, and that function's removal. */
#include "unwind/jit/builder.h"

#include <stdlib.h>
#include <string.h>

#include "unwind/core/base/message.h"
#include "unwind/core/base/settings.h"
#include "unwind/jit/gdb.h"
#include "unwind/jit/store.h"

PUBLIC uncoil_jit_builder *uncoil_jit_begin(const char *name) {
  const char *text = name != NULL ? name : "";
  const size_t name_size = strlen(text) + 1;
  uncoil_jit_builder *builder = malloc(sizeof *builder + name_size);
  if (builder == NULL)
    return NULL;
  *builder = (uncoil_jit_builder){.status = name != NULL ? UNCOIL_OK : UNCOIL_INVALID_ARGUMENT,
                                  .blamed_offset = SIZE_MAX};
  builder->frame.instructions =
      writer_in(builder->instruction_storage, sizeof builder->instruction_storage);
  builder->frame.now.stack_depth = FIRST_CFA_OFFSET;
  memcpy(builder->name, text, name_size);
  return builder;
}

PUBLIC void uncoil_jit_discard(uncoil_jit_builder *builder) {
  if (builder == NULL)
    return;
  writer_free(&builder->frame.instructions);
  writer_free(&builder->pads.call_sites);
  writer_free(&builder->lines.files);
  writer_free(&builder->lines.program);
  free(builder);
}

PUBLIC void uncoil_jit_set_personality(uncoil_jit_builder *builder, void (*personality)(void),
                                       const void *data) {
  builder_blame(builder, SIZE_MAX);
  if (!builder_require(builder, personality != NULL, UNCOIL_INVALID_ARGUMENT))
    return;
  builder->personality = (uintptr_t)personality;
  builder->personality_data = data;
}

static bool has_pads(const uncoil_jit_builder *builder) {
  return builder->pads.end != 0;
}

static bool require_below(uncoil_jit_builder *builder, size_t offset, size_t limit) {
  builder_blame(builder, offset);
  return builder_require(builder, offset < limit, UNCOIL_OFFSET_OUT_OF_RANGE);
}

/* The checks that had to wait for the whole description. */
static bool is_complete(uncoil_jit_builder *builder, size_t size) {
  const struct pad_description *pads = &builder->pads;
  const bool has_two_tables = builder->personality_data != NULL && has_pads(builder);
  const bool has_idle_filter = builder->personality != 0 && pads->filter != NULL;
  const bool is_sound =
      builder_require(builder, size <= MAX_CODE_SIZE && !has_two_tables && !has_idle_filter,
                      UNCOIL_INVALID_ARGUMENT) &&
      require_below(builder, builder->lines.offset, size) &&
      require_below(builder, pads->end, size + 1) && require_below(builder, pads->last_pad, size) &&
      require_below(builder, builder->frame.offset, size + 1) &&
      builder_require(builder, !builder->frame.is_in_epilogue, UNCOIL_BAD_FRAME_SHAPE);
  builder_blame(builder, SIZE_MAX);
  return is_sound &&
         builder_require(builder, !builder->frame.instructions.failed, UNCOIL_NO_MEMORY);
}

/* Prefers the shorter FDE, though only its place can tell whether the code is near enough. */
static uint8_t *place_record(struct cie_plan *cie, const struct fde_plan *fde, size_t rest,
                             struct code *code) {
  cie->is_near = true;
  uint8_t *record = store_allocate(fde_size(cie, fde) + rest, cie, code);
  if (record == NULL || fde_can_be_near(record, fde))
    return record;
  store_give(record);
  cie->is_near = false;
  return store_allocate(fde_size(cie, fde) + rest, cie, code);
}

/* Writes what record.h lays out, and registers it. */
static uncoil_status add_record(const uncoil_jit_builder *builder, const struct writer *pad_table,
                                const struct gdb_function *shown, struct code *code) {
  struct cie_plan cie = {.personality = personality_for(&builder->pads, builder->personality)};
  struct fde_plan fde = {code->start, code->end - code->start,
                         address_of(builder->personality_data), builder->frame.instructions.data,
                         builder->frame.instructions.size};
  const size_t name_size = strlen(builder->name) + 1;
  const size_t shown_size = shown != NULL ? sizeof(uint64_t) : 0;
  const size_t terminator_size = builder->is_for_others ? sizeof(uint32_t) : 0;
  uint8_t *record =
      place_record(&cie, &fde, terminator_size + pad_table->size + name_size + shown_size, code);
  if (record == NULL)
    return UNCOIL_NO_MEMORY;
  if (has_pads(builder))
    fde.lsda = address_of(record) + fde_size(&cie, &fde) + terminator_size;

  struct writer out = writer_in(record, code->readable_after);
  put_fde(&out, &cie, code->readable_before, &fde);
  put_number(&out, 0, terminator_size);
  put_bytes(&out, pad_table);
  code->owner = record + out.size;
  put_block(&out, builder->name, name_size);
  put_number(&out, address_of(shown), shown_size);
  return store_add(CODE_BUILT, code);
}

static struct gdb_function *shown_of(const struct code *code) {
  const size_t name_size = strlen(code->owner) + 1;
  if (name_size == record_name_room(code))
    return NULL;
  return pointer_at(load_word(address_of(code->owner) + name_size));
}

static uncoil_status add_function(const uncoil_jit_builder *builder, const struct writer *pad_table,
                                  struct code *code) {
  if (registry_newest(ALL_CODE, code->start, code->end) != NULL)
    return UNCOIL_OVERLAP;
  if (!gdb_is_enabled())
    return add_record(builder, pad_table, NULL, code);
  struct gdb_function *shown = gdb_describe(builder, code->start, code->end - code->start);
  if (shown == NULL)
    return UNCOIL_NO_MEMORY;
  const uncoil_status status = add_record(builder, pad_table, shown, code);
  if (status == UNCOIL_OK)
    gdb_add(shown);
  else
    store_give(shown);
  return status;
}

static void commit(uncoil_jit_builder *builder, const void *code, size_t size) {
  struct code claimed;
  struct writer pad_table = {0};
  builder_blame(builder, SIZE_MAX);
  if (builder_require(builder, store_prepare(code, size, &claimed), UNCOIL_INVALID_ARGUMENT) &&
      is_complete(builder, size) && has_pads(builder))
    put_pad_table(&pad_table, &builder->pads, size, builder->personality);
  if (builder_require(builder, !pad_table.failed, UNCOIL_NO_MEMORY)) {
    builder->is_for_others = other_unwinders_exist();
    registry_lock();
    builder->status = add_function(builder, &pad_table, &claimed);
    registry_unlock();
  }
  writer_free(&pad_table);
  if (builder->status == UNCOIL_OK) {
    other_unwinders_add(claimed.data);
    perf_map_add(claimed.start, size, builder->name);
  }
}

static void log_failure(const uncoil_jit_builder *builder) {
  if (builder->blamed_offset == SIZE_MAX)
    message("cannot commit %s: %s", builder->name, status_text(builder->status));
  else
    message("cannot commit %s: at offset %zu: %s", builder->name, builder->blamed_offset,
            status_text(builder->status));
}

PUBLIC uncoil_status uncoil_jit_commit_explained(uncoil_jit_builder *builder, const void *code,
                                                 size_t size, size_t *bad_offset) {
  if (builder != NULL)
    commit(builder, code, size);
  if (bad_offset != NULL)
    *bad_offset = builder != NULL ? builder->blamed_offset : SIZE_MAX;
  if (builder == NULL)
    return UNCOIL_NO_MEMORY;
  const uncoil_status status = builder->status;
  if (status != UNCOIL_OK && setting_is_on(SETTING_LOG))
    log_failure(builder);
  uncoil_jit_discard(builder);
  return status;
}

PUBLIC uncoil_status uncoil_jit_commit(uncoil_jit_builder *builder, const void *code, size_t size) {
  return uncoil_jit_commit_explained(builder, code, size, NULL);
}

static void withdraw_from_others(const void *code) {
  registry_lock();
  const struct code_range *range = store_find(CODE_BUILT, code);
  const void *fde = range != NULL ? range->code.data : NULL;
  registry_unlock();
  if (fde != NULL)
    other_unwinders_remove(fde);
}

PUBLIC uncoil_status uncoil_jit_remove(const void *code) {
  if (other_unwinders_exist())
    withdraw_from_others(code);
  registry_lock();
  struct code_range *range = store_find(CODE_BUILT, code);
  if (range != NULL) {
    struct gdb_function *shown = shown_of(&range->code);
    if (shown != NULL)
      gdb_remove(shown);
    store_remove(range);
  }
  registry_unlock();
  return range != NULL ? UNCOIL_OK : UNCOIL_NOT_REGISTERED;
}
