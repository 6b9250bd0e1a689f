// Tables for code outside any module. No specification covers this: libgcc's __register_frame takes
// a whole section, LLVM's takes one FDE, and JITs are written for one or the other.
#include "../harness/image.h"

#include <string.h>

static struct frame_storage storage;

// A section with a CIE, an FDE for some other function, and the specimen's FDE.
static struct image *two_functions(void) {
  struct image *image = new_jit_image();
  struct table table = usual_table();
  table.begin = -64;
  table.end = -32;
  describe(image, table);
  table = usual_table();
  add_fde(image, &table);
  return image;
}

static void say_if_forgotten(void) {
  say("%s", _Unwind_FindEnclosingFunction((void *)specimen.site) ? "still known" : "forgotten");
}

// libgcc: __register_frame takes a whole section, and __deregister_frame forgets it.
TEST(whole_section) {
  const struct image *image = two_functions();
  __register_frame(image->records);
  throw_through_specimen();
  // CHECK: inner landed intact
  __deregister_frame(image->records);
  say_if_forgotten();
  // CHECK: forgotten
}

// LLVM: __register_frame takes one FDE, and __deregister_frame forgets it.
TEST(single_fde) {
  const struct image *image = two_functions();
  __register_frame(image->fde);
  throw_through_specimen();
  // CHECK: inner landed intact
  __deregister_frame(image->fde);
  say_if_forgotten();
  // CHECK: forgotten
}

// LLVM: Each FDE of a section may be registered in turn, and removed in turn.
TEST(each_fde_in_turn) {
  const struct image *image = two_functions();
  __register_frame(image->index[0].fde);
  __register_frame(image->index[1].fde);
  throw_through_specimen();
  // CHECK: inner landed intact
  __deregister_frame(image->index[0].fde);
  throw_through_specimen();
  // CHECK: inner landed intact
  __deregister_frame(image->index[1].fde);
  say_if_forgotten();
  // CHECK: forgotten
}

// libgcc: A section that is only a terminator may be registered and removed.
TEST(empty_section) {
  static uint32_t terminator[8];
  __register_frame(terminator);
  run(raise_exception);
  __deregister_frame(terminator);
  say_landing(&outer);
  // CHECK: outer landed intact
}

static void throw_and_deregister(void *(*deregister)(const void *), const void *key) {
  throw_through_specimen();
  say("%s", deregister(key) == &storage ? "the storage comes back" : "something else comes back");
}

// libgcc: __register_frame_info takes the caller's storage, and __deregister_frame_info returns it.
TEST(with_storage) {
  const struct image *image = two_functions();
  __register_frame_info(image->records, &storage);
  throw_and_deregister(__deregister_frame_info, image->records);
  say_if_forgotten();
  // CHECK: inner landed intact
  // CHECK: the storage comes back
  // CHECK: forgotten
}

static const struct image *based;

static void say_bases(const struct visit *visit) {
  if (visit->frame != &specimen || !(visit->actions & _UA_SEARCH_PHASE))
    return;
  const bool are_right = _Unwind_GetTextRelBase(visit->context) == (uintptr_t)based->text_base &&
                         _Unwind_GetDataRelBase(visit->context) == (uintptr_t)based->data_base;
  say("the bases are %s", are_right ? "right" : "wrong");
}

// libgcc: __register_frame_info_bases gives its bases to the personality.
TEST(with_bases) {
  based = two_functions();
  script.on_personality = say_bases;
  __register_frame_info_bases(based->records, &storage, based->text_base, based->data_base);
  throw_and_deregister(__deregister_frame_info_bases, based->records);
  // CHECK: the bases are right
  // CHECK: inner landed intact
  // CHECK: the storage comes back
}

// A null-terminated list of two sections, the second of which has the specimen.
static void *list_of_sections(void) {
  static void *list[3];
  list[0] = two_functions()->records;
  based = two_functions();
  list[1] = based->records;
  return list;
}

// libgcc: __register_frame_table takes a list of sections.
TEST(list) {
  void *list = list_of_sections();
  __register_frame_table(list);
  throw_through_specimen();
  __deregister_frame(list);
  // CHECK: inner landed intact
}

// libgcc: __register_frame_info_table takes a list, and the caller's storage.
TEST(list_with_storage) {
  void *list = list_of_sections();
  __register_frame_info_table(list, &storage);
  throw_and_deregister(__deregister_frame_info, list);
  // CHECK: inner landed intact
  // CHECK: the storage comes back
}

// libgcc: __register_frame_info_table_bases takes a list, storage and bases.
TEST(list_with_bases) {
  void *list = list_of_sections();
  script.on_personality = say_bases;
  __register_frame_info_table_bases(list, &storage, based->text_base, based->data_base);
  throw_and_deregister(__deregister_frame_info_bases, list);
  // CHECK: the bases are right
  // CHECK: inner landed intact
  // CHECK: the storage comes back
}

// The tests below register a section's only FDE, which suits both styles.

// libgcc, LLVM: Registered code is seen by backtraces and by _Unwind_Find_FDE.
TEST(registered_code_is_traced) {
  const struct image *image = describe(new_jit_image(), usual_table());
  __register_frame(image->fde);
  run_through(&specimen, trace_frames);
  // CHECK: specimen
  // CHECK: inner
  // CHECK: middle
  // CHECK: outer
  struct dwarf_eh_bases bases;
  say("%s", _Unwind_Find_FDE(image->code + 8, &bases) == image->fde ? "the FDE" : "not the FDE");
  // CHECK: the FDE
  __deregister_frame(image->fde);
}

// libgcc, LLVM: Registered code can have a personality, and catch.
TEST(registered_code_catches) {
  const struct image *image = describe(new_jit_image(), usual_table());
  __register_frame(image->fde);
  script.narrate = true;
  specimen.role = CATCHES;
  run_through(&specimen, raise_exception);
  __deregister_frame(image->fde);
  // CHECK: specimen: SEARCH_PHASE
  // CHECK: specimen: CLEANUP_PHASE HANDLER_FRAME
}

// libgcc, LLVM: Code that is replaced in place is unwound by its new table.
TEST(replaced_in_place) {
  struct image *image = new_jit_image();
  for (uint8_t rbx_slot = 3; rbx_slot >= 2; rbx_slot--) {
    struct table table = usual_table();
    table.rules = BYTES(CFA_RULE, OTHER_RULES, DW_CFA_offset + RBX, rbx_slot);
    image->at = image->records;
    describe(image, table);
    __register_frame(image->fde);
    say_rbx_after_throw();
    __deregister_frame(image->fde);
  }
  // CHECK: rbx = inner's rbx
  // CHECK: rbx = inner's rbp
}

// libgcc, LLVM: A throw finds its function among 1,000 that come and go in no order.
TEST(many_functions) {
  // CPU-SECONDS: 3
  enum { COUNT = 1000, STRIDE = 377, OWN = 500 };
  static _Alignas(8) uint8_t sections[COUNT][128];
  struct image *image = new_jit_image();
  struct table table = usual_table();
  table.augmentation = "";
  const size_t fde = (size_t)(describe(image, table)->fde - image->records);
  for (int i = 0; i < COUNT; i++) {
    uint8_t *section = memcpy(sections[i], image->records, sizeof sections[i]);
    const uint64_t begin =
        specimen.start - (i == OWN ? 0 : 64 * (uint64_t)(i * STRIDE % COUNT + 1));
    memcpy(section + fde + 8, &begin, sizeof begin);
    __register_frame(section + fde);
  }
  throw_through_specimen();
  // CHECK: inner landed intact
  for (int i = 0; i < COUNT; i++)
    if (i * STRIDE % COUNT != OWN)
      __deregister_frame(sections[i * STRIDE % COUNT] + fde);
  throw_through_specimen();
  // CHECK: inner landed intact
  __deregister_frame(sections[OWN] + fde);
  say_if_forgotten();
  // CHECK: forgotten
}

// LuaJIT: A frame whose table has a personality and no rules at all can catch.
TEST(personality_without_rules) {
  struct table table = usual_table();
  table.initial_rules = table.rules = BYTES(DW_CFA_nop);
  const struct image *image = describe(new_jit_image(), table);
  __register_frame(image->fde);
  script.narrate = true;
  specimen.role = CATCHES;
  run_through(&specimen, raise_exception);
  __deregister_frame(image->fde);
  // CHECK: specimen: SEARCH_PHASE
  // CHECK: specimen: CLEANUP_PHASE HANDLER_FRAME
}
