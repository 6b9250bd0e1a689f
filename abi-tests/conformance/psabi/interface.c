// The routines and data structures.
#include "../harness/harness.h"

#include <string.h>

static void say_if_missing(const char *name, void (*function)(void)) {
  if (is_missing(function))
    say("%s is missing", name);
}
#define LOOK_FOR(function) say_if_missing(#function, (void (*)(void))(function))

// psABI 6.2: The twelve routines exist, with C linkage.
TEST(routines_exist) {
  LOOK_FOR(_Unwind_RaiseException);
  LOOK_FOR(_Unwind_Resume);
  LOOK_FOR(_Unwind_DeleteException);
  LOOK_FOR(_Unwind_GetGR);
  LOOK_FOR(_Unwind_SetGR);
  LOOK_FOR(_Unwind_GetIP);
  LOOK_FOR(_Unwind_GetIPInfo);
  LOOK_FOR(_Unwind_SetIP);
  LOOK_FOR(_Unwind_GetRegionStart);
  LOOK_FOR(_Unwind_GetLanguageSpecificData);
  LOOK_FOR(_Unwind_ForcedUnwind);
  LOOK_FOR(_Unwind_GetCFA);
  say("looked for twelve");
  // CHECK: looked for twelve
}

// psABI 6.2: Frames are described by DWARF call frame information.
// The harness's frames have nothing else, and rbp is no frame pointer in them.
TEST(frames_come_from_dwarf) {
  run(raise_exception);
  say_landing(&outer);
  // CHECK: outer landed intact
}

// An exception header among words that are not the unwinder's.
static _Alignas(16) uint64_t arena[16];
enum { FILLER = 0x5a };

static void move_exception_to(size_t word) {
  memset(arena, FILLER, sizeof arena);
  thrown = memcpy(&arena[word], thrown, sizeof *thrown);
}

// psABI 6.2.2: The header is four words, of which the unwinder writes only the private two.
TEST(header_is_four_words) {
  move_exception_to(4);
  uint64_t before[16];
  memcpy(before, arena, sizeof arena);
  inner.role = CLEANS_UP;
  run(raise_exception);
  run(force_unwind);
  for (int word = 0; word < 16; word++)
    if (word != 6 && word != 7 && arena[word] != before[word])
      say("word %d of the object changed", word - 4);
  say_landing(&inner);
  // CHECK: inner landed intact
}

// psABI 6.2.2: The exception object need only be aligned to eight bytes.
TEST(object_aligned_to_eight) {
  move_exception_to(1);
  inner.role = CLEANS_UP;
  run(raise_exception);
  say_landing(&outer);
  run(force_unwind);
  say_landing(&inner);
  // CHECK: outer landed intact
  // CHECK: inner landed intact
}

// psABI 6.2.2: The thrower sets only the first two fields, so the private ones may hold anything.
TEST(private_fields_start_as_junk) {
  thrown->private_1 = thrown->private_2 = UINT64_C(0xdeadbeefdeadbeef);
  inner.role = CLEANS_UP;
  run(raise_exception);
  say_landing(&outer);
  // CHECK: outer landed intact
}

static void say_class(const struct visit *visit) {
  if (visit->frame == &outer)
    say("class %s", name_of(visit->exception_class));
}

// psABI 6.2.2: Any class is passed on as it is, the vendor high and the language low.
TEST(class_is_passed_on) {
  script.on_personality = say_class;
  thrown->exception_class = UINT64_C(0x414d4400432b2b00); // "AMD\0C++\0"
  run(raise_exception);
  // CHECK: class 0x414d4400432b2b00
  // CHECK: class 0x414d4400432b2b00
  thrown->exception_class = 0;
  run(raise_exception);
  // CHECK: class 0
  // CHECK: class 0
}

static void say_whose_cleanup(_Unwind_Reason_Code reason, struct _Unwind_Exception *object) {
  (void)reason;
  say("cleanup of %s object", object == thrown ? "the" : "another");
}

// psABI 6.2.4: DeleteException calls the object's cleanup function, once.
TEST(delete_calls_cleanup) {
  thrown->exception_cleanup = say_whose_cleanup;
  run(raise_exception);
  say("caught");
  _Unwind_DeleteException(thrown);
  // CHECK: caught
  // CHECK: cleanup of the object
}

// psABI 6.2.2: The cleanup function is told FOREIGN_EXCEPTION_CAUGHT when a catcher deletes.
TEST(delete_gives_reason) {
  run(raise_exception);
  _Unwind_DeleteException(thrown);
  // CHECK: cleanup: FOREIGN_EXCEPTION_CAUGHT
}

// psABI 6.2.4: What does DeleteException do with a null cleanup function?
// The text does not mention one.
READING(delete_without_cleanup) {
  thrown->exception_cleanup = NULL;
  _Unwind_DeleteException(thrown);
  say("nothing");
}

static void say_yes(_Unwind_Reason_Code reason, struct _Unwind_Exception *object) {
  (void)object;
  say("yes, with %s", reason_name(reason));
  leave();
}

static void raise_and_say_no(void) {
  _Unwind_RaiseException(thrown);
  say("no");
}

// psABI 6.2.2: Does the unwinder call the cleanup function after a personality's error?
// The text gives the function reason codes for that, and does not say who passes them.
READING(cleanup_after_error) {
  thrown->exception_cleanup = say_yes;
  inner.search_answer = _URC_FATAL_PHASE1_ERROR;
  run(raise_and_say_no);
}
