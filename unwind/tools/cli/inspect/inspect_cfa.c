/* uncoil inspect FILE: its personalities, and which CFA each gets. This gathers from
   files the facts that compat/cfa/cfa.c gathers at run time. */
#include <stdlib.h>
#include <sys/stat.h>

#include "compat/cfa/cfa_choice.h"
#include "compat/cfa/cfa_list.h"
#include "unwind/core/modules/uncoil_note.h"
#include "unwind/tools/cli/commands.h"
#include "unwind/tools/cli/inspect/inspect_command.h"

/* A compiler uses one for each language, so any more than this are damage. */
enum { MAX_PERSONALITIES = 256 };

struct personality {
  uint64_t pointer; /* As the CIE has it. */
  struct referent function;
  size_t fde_count;
};

struct cfa_verdict {
  uncoil_cfa_convention convention; /* UNCOIL_CFA_DEFAULT if there is no call to decide. */
  const char *reason;
  bool is_fixed; /* No setting changes it. */
};

/* What the file's calls to _Unwind_GetCFA were built for. */
static struct cfa_verdict by_linking(struct object *object) {
  size_t symbol;
  struct version version;
  if (linkage_imports(&object->elf, "_Unwind_GetCFA", &symbol)) {
    if (!linkage_symbol_version(&object->elf, symbol, &version))
      return (struct cfa_verdict){UNCOIL_CFA_GCC, "built against a libunwind (no version)", false};
    const bool is_ours = strcmp(version.name, "UNCOIL_1") == 0;
    return (struct cfa_verdict){is_ours ? LINKED_CFA : UNCOIL_CFA_GCC,
                                arena_format(&object->arena, "built against %s (version %s)",
                                             is_ours ? "libuncoil" : "libgcc_s", version.name),
                                false};
  }
  if (linkage_imports(&object->elf, "uncoil_private_linked_cfa", NULL))
    return (struct cfa_verdict){LINKED_CFA, "linked with -luncoil", false};
  const enum unwinder_kind unwinder = carried_unwinder(object);
  if (unwinder == UNWINDER_UNCOIL &&
      elf_find_note(&object->elf, NOTE_NAME, NOTE_GCC_CFA, &(struct elf_note){0}))
    return (struct cfa_verdict){UNCOIL_CFA_GCC, "it has uncoil's stand-in for another unwinder",
                                false};
  if (unwinder == UNWINDER_UNCOIL && anchor_address(&object->elf) != 0)
    return (struct cfa_verdict){LINKED_CFA, "linked with libuncoil.a", false};
  if (unwinder == UNWINDER_LIBGCC || unwinder == UNWINDER_OTHER)
    return (struct cfa_verdict){UNCOIL_CFA_GCC, "it calls the file's own unwinder, not uncoil",
                                true};
  if (linkage_imports(&object->elf, "_SUNW_Unwind_GetCFA", NULL))
    return (struct cfa_verdict){UNCOIL_CFA_PSABI, "it calls _SUNW_Unwind_GetCFA", true};
  return (struct cfa_verdict){.reason = "does not import _Unwind_GetCFA"};
}

/* A library that is needed by another is known to the loader by its SONAME. */
static uncoil_cfa_convention listed_for(const struct library *file, const struct cfa_list *list) {
  const uncoil_cfa_convention convention = cfa_list_find(list, file->name);
  return convention != UNCOIL_CFA_DEFAULT || file->soname == NULL
             ? convention
             : cfa_list_find(list, file->soname);
}

/* For the function at `address` in the file, or with 0 for any other. */
static struct cfa_verdict decide(const struct library *file, uint64_t address,
                                 const struct cfa_list *list) {
  const struct cfa_verdict linked = by_linking(file->object);
  if (linked.convention == UNCOIL_CFA_DEFAULT || linked.is_fixed)
    return linked;
  const struct cfa_choice choice = cfa_choose(&(struct cfa_facts){
      .for_file = listed_for(file, list),
      .for_process = list->process,
      .is_luajit = anchor_points_to(&file->object->elf, offsetof(struct anchor, luajit_personality),
                                    address),
      .built_for = linked.convention});
  const char *const reasons[] = {[CFA_FOR_FILE] = "UNCOIL_CFA names the file",
                                 [CFA_FOR_PROCESS] = "UNCOIL_CFA sets it for the whole process",
                                 [CFA_FOR_LUAJIT] = "recognised as LuaJIT's, which needs it",
                                 [CFA_AS_BUILT] = linked.reason};
  return (struct cfa_verdict){choice.convention, reasons[choice.reason], false};
}

static void print_verdict(const char *label, const char *file, struct cfa_verdict verdict) {
  if (verdict.convention == UNCOIL_CFA_DEFAULT)
    print_field(label, "not used: %s %s", file, verdict.reason);
  else
    print_field(label, "%s: %s", verdict.convention == UNCOIL_CFA_GCC ? "GCC" : "psABI",
                verdict.reason);
}

static void print_personality(const struct libraries *libraries, const struct cfa_list *list,
                              const struct personality *personality) {
  const struct referent function = personality->function;
  struct object *object = libraries->at[0].object;
  print_field("personality", "%s, in %zu FDE%s", personality_text(object, function),
              personality->fde_count, personality->fde_count == 1 ? "" : "s");
  if (function.address != 0) {
    print_verdict("  its CFA", "the file", decide(&libraries->at[0], function.address, list));
    return;
  }
  const struct library *home =
      function.name != NULL ? libraries_defining(libraries, function.name) : NULL;
  if (home == NULL) {
    print_field("  its CFA", "unknown: inspect the file that defines it");
    return;
  }
  print_field("  defined in", "%s", home->object->path);
  print_verdict("  its CFA", home->name, decide(home, 0, list));
}

static void read_setting(const struct object *object, struct cfa_list *list) {
  const char *value = getenv("UNCOIL_CFA");
  struct stat file;
  if (value == NULL || value[0] == '\0')
    return;
  const bool is_setuid =
      stat(object->path, &file) == 0 && (file.st_mode & (S_ISUID | S_ISGID)) != 0;
  const char *problem = is_setuid ? "the program is setuid or setgid" : cfa_list_parse(value, list);
  if (problem != NULL)
    complain("ignoring UNCOIL_CFA (%s): %s", problem, value);
}

struct census {
  struct personality personalities[MAX_PERSONALITIES];
  size_t personality_count, fde_count;
};

static bool take_census(struct object *object, struct census *census) {
  struct eh_frame records = object_eh_frame(object);
  struct fde fde;
  uncoil_status status;
  for (; (status = take_next_fde(&records, &fde)) == UNCOIL_OK; census->fde_count++) {
    if (fde.personality == 0)
      continue;
    size_t i = 0;
    while (i < census->personality_count && census->personalities[i].pointer != fde.personality)
      i++;
    if (i == MAX_PERSONALITIES)
      break;
    if (i == census->personality_count)
      census->personalities[census->personality_count++] =
          (struct personality){fde.personality, personality_of(object, &fde), 0};
    census->personalities[i].fde_count++;
  }
  return status == UNCOIL_NO_TABLE;
}

bool print_personalities(const struct libraries *libraries) {
  struct object *object = libraries->at[0].object;
  struct cfa_list list = {0};
  read_setting(object, &list);
  print_verdict("CFA", "the file", decide(&libraries->at[0], 0, &list));
  if (linkage_imports(&object->elf, "uncoil_set_cfa_convention", NULL))
    print_field("", "the file may change that at run time, by uncoil_set_cfa_convention");

  struct census census = {0};
  const bool is_whole = take_census(object, &census);
  print_field("FDEs", "%zu", census.fde_count);
  for (size_t i = 0; i < census.personality_count; i++)
    print_personality(libraries, &list, &census.personalities[i]);
  if (!is_whole)
    complain("%s: .eh_frame is malformed after %zu FDEs", libraries->at[0].name, census.fde_count);
  else if (census.personality_count == 0)
    print_field("personality", "none");
  return is_whole;
}
