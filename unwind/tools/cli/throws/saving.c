/* Running the program's throws on a second unwinder could change what it does, so its time is worked
   out from the tables that it would read. The unit is its time for one small frame, which is measured
   at each report. */
#include "unwind/tools/cli/throws/saving.h"

#include <string.h>

#include "personality/lsda/lsda.h"
#include "unwind/core/base/text.h"
#include "unwind/tools/cli/throws/unwinder_speed.h"
#include "unwind/tools/elf/linkage.h"

/* In those units. unwind/throws/RESULTS.md says how well they fit real programs. */
static const double FRAME = 0.66;           /* Finding a table and applying its rules. */
static const double RULE_BYTE = 0.011;      /* Each byte of rules before the call. */
static const double PERSONALITY = 0.25;     /* Calling a personality. */
static const double CALL_SITE_BYTE = 0.008; /* Each byte of its table before the call. */
static const double START = 0.75;           /* Starting a phase, or resuming after a destructor. */
/* LLVM's unwinder was measured to throw in this much of the time that its backtraces suggest. */
static const double LLVM_SHARE = 0.68;
static const double PROLOGUE_BYTES = 32;
static const char llvm_library[] = "libunwind.so.1";

enum { SAMPLES = 1000, MANY_THROWS = 100 };

struct frame_work {
  double units;
  bool has_cleanup, has_personality;
};

/* Both tables are read from the start up to the call, and are about as dense throughout. */
static struct frame_work work_at(struct frame_namer *namer, uint64_t frame) {
  uint64_t address;
  struct object *object = object_of_frame(namer, frame, &address);
  struct fde fde;
  if (object == NULL || object_find_fde(object, --address, &fde) != UNCOIL_OK)
    return (struct frame_work){.units = FRAME + RULE_BYTE * PROLOGUE_BYTES};
  const double share = (double)(address - fde.start) / (double)(fde.end - fde.start);
  const double rules = (double)reader_left(&fde.instructions);
  const double prologue = rules < PROLOGUE_BYTES ? rules : PROLOGUE_BYTES;
  struct frame_work work = {FRAME + RULE_BYTE * (prologue + share * (rules - prologue)), false,
                            fde.lsda != 0};
  struct dwarf_section section;
  struct lsda lsda;
  struct call_site call;
  work.units += fde.personality != 0 ? PERSONALITY : 0;
  if (fde.lsda != 0 && object_segment_at(object, fde.lsda, &section) &&
      lsda_read_header(&section, fde.lsda, fde.start, &lsda) &&
      lsda_find_call_site(&section, &lsda, address, &call) == UNCOIL_OK) {
    work.units += CALL_SITE_BYTE * share * (double)lsda.call_sites_size;
    work.has_cleanup = call.landing_pad != 0;
  }
  return work;
}

/* Each frame is read in both phases, and once more after its destructors. If they resume on an
   unwinder in their own file, the rest of the second phase is that one's, and nothing is saved there.
   Frames that were not kept are taken to be like the rest. */
static double units_of_throw(struct frame_namer *namer, const struct recorded_item *item) {
  const struct recorded_path *path = (const void *)item->key;
  const size_t count = recorded_frame_count(item);
  double units = 0;
  size_t i = 0;
  for (bool is_taken_over = false; i <= path->end_index && i < count; i++) {
    const struct frame_work work = work_at(namer, path->frames[i]);
    const bool resumes = work.has_cleanup && i != path->end_index;
    units += is_taken_over ? work.units : 2 * work.units;
    is_taken_over |= resumes && frame_has_other_unwinder(namer, path->frames[i]);
    units += resumes && !is_taken_over ? START + work.units : 0;
  }
  return START + units * ((double)path->end_index + 1) / (double)i;
}

static bool needs_library(const struct object *object, const char *name) {
  size_t position = 0;
  for (const char *needed; (needed = linkage_next_needed(&object->elf, &position)) != NULL;)
    if (text_equal(needed, name))
      return true;
  return false;
}

/* The one that the language's runtime was linked with. */
static const char *unwinder_of(struct frame_namer *namer, const struct recorded_path *path) {
  uint64_t address;
  const struct object *runtime = object_of_frame(namer, path->frames[0], &address);
  return runtime != NULL && needs_library(runtime, llvm_library) ? llvm_library : "libgcc_s.so.1";
}

/* A file with a copy of the C++ runtime has a personality that only its linker can vouch for. */
static const char *file_with_own_runtime(struct frame_namer *namer,
                                         const struct recorded_item *item) {
  const struct recorded_path *path = (const void *)item->key;
  const char *runtime = module_of_frame(namer, path->frames[0]);
  for (size_t i = 0; i <= path->end_index && i < recorded_frame_count(item); i++) {
    uint64_t address;
    const struct object *object = object_of_frame(namer, path->frames[i], &address);
    const char *module = module_of_frame(namer, path->frames[i]);
    if (object != NULL && !is_runtime_module(module) &&
        (module == runtime || linkage_exports(&object->elf, "__gxx_personality_v0")) &&
        work_at(namer, path->frames[i]).has_personality)
      return module;
  }
  return NULL;
}

/* A thrown pointer is always put to the personality, and so is a path's first throw or two. */
static void advise(struct saving *saving, struct frame_namer *namer,
                   const struct recorded_item *item, struct throw_counts counts) {
  const struct recorded_path *path = (const void *)item->key;
  struct thrown_type type;
  if (counts.of[COUNT_THROWS] < MANY_THROWS ||
      counts.of[COUNT_QUESTIONS] < counts.of[COUNT_THROWS] ||
      !find_type(namer, path->type, false, &type) || type.language != LANGUAGE_CXX)
    return;
  const char *file = strchr(type.name, '*') != type.name + strlen(type.name) - 1
                         ? file_with_own_runtime(namer, item)
                         : NULL;
  if (path->is_uncached != 0)
    arena_add_line(&namer->arena, &saving->advice,
                   "Throws missed the fast path because of UNCOIL_CACHE=off.");
  else if (file != NULL)
    arena_add_line(&namer->arena, &saving->advice,
                   "Throws through %s missed the fast path, because it has a static C++ runtime. "
                   "Link it with -luncoil.",
                   text_base_name(file));
}

/* Paths are sampled in proportion to their throws. Where uncoil's second phase takes longer than its
   search, the rest is taken to be destructors, which cost the same on any unwinder. */
void saving_add(struct saving *saving, struct frame_namer *namer, const struct counted_path *paths,
                size_t count) {
  const double tick = tick_nanoseconds(namer->snapshot.recording);
  uint64_t total = 0, passed = 0;
  for (size_t i = 0; i < count; i++)
    total += paths[i].landings;
  const uint64_t stride = count <= SAMPLES ? 1 : total / SAMPLES + 1;
  double unit = 0;
  for (size_t i = 0; i < count; passed += paths[i++].landings) {
    const uint64_t weight = ((passed + paths[i].landings) / stride - passed / stride) * stride;
    const struct recorded_item *item =
        weight != 0 ? snapshot_item(namer->snapshot, paths[i].reference, ITEM_PATH) : NULL;
    if (item == NULL)
      continue;
    const struct throw_counts counts = snapshot_counts(namer->snapshot, item);
    advise(saving, namer, item, counts);
    if (unit == 0 && !saving->is_unknown) {
      saving->unwinder = unwinder_of(namer, (const void *)item->key);
      unit = time_one_frame(saving->unwinder) * (saving->unwinder == llvm_library ? LLVM_SHARE : 1);
      saving->is_unknown = unit == 0;
    }
    const uint64_t search = counts.of[COUNT_SEARCH_TICKS], unwind = counts.of[COUNT_UNWIND_TICKS];
    const double ours = tick * (double)(search + (unwind < search ? unwind : search)) /
                        (double)counts.of[COUNT_THROWS];
    const double theirs = unit * units_of_throw(namer, item);
    saving->nanoseconds += theirs > ours ? (theirs - ours) * (double)weight : 0;
  }
}
