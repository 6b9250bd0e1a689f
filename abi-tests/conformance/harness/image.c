// Makes the memory that holds a specimen, and throws through it.
#include "image.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGE = 0x1000, MAX_IMAGES = 16 };

extern const uint8_t specimen_code[], specimen_calls[], specimen_personality[];

static struct image *next_image(void) {
  static struct image images[MAX_IMAGES];
  static size_t used[2];
  need(used[round_number] < MAX_IMAGES, "another image");
  return &images[used[round_number]++];
}

// The least that dlopen accepts: no symbols, and a PT_GNU_EH_FRAME that is filled in later.
static void write_shared_object(int file) {
  const struct {
    Elf64_Ehdr file;
    Elf64_Phdr segments[5];
  } headers = {
      {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
       .e_type = ET_DYN,
       .e_machine = EM_X86_64,
       .e_version = EV_CURRENT,
       .e_phoff = sizeof(Elf64_Ehdr),
       .e_ehsize = sizeof(Elf64_Ehdr),
       .e_phentsize = sizeof(Elf64_Phdr),
       .e_phnum = 5},
      {{PT_LOAD, PF_R | PF_X, 0, 0, 0, IMAGE_UNREADABLE, IMAGE_UNREADABLE, PAGE},
       {PT_LOAD, PF_R | PF_W, IMAGE_DYNAMIC, IMAGE_DYNAMIC, 0, PAGE, PAGE, PAGE},
       {PT_DYNAMIC, PF_R | PF_W, IMAGE_DYNAMIC, IMAGE_DYNAMIC, 0, 80, 80, 8},
       {PT_GNU_EH_FRAME, PF_R, IMAGE_HEADER, IMAGE_HEADER, 0, PAGE, PAGE, 4},
       {PT_GNU_STACK, PF_R | PF_W, 0, 0, 0, 0, 0, 16}}};
  const Elf64_Xword zeros = IMAGE_DYNAMIC + PAGE / 2;
  const Elf64_Dyn dynamic[] = {{DT_SYMTAB, {zeros}},
                               {DT_SYMENT, {sizeof(Elf64_Sym)}},
                               {DT_STRTAB, {zeros}},
                               {DT_STRSZ, {1}},
                               {DT_NULL, {0}}};
  need(ftruncate(file, IMAGE_SIZE) == 0 && pwrite(file, &headers, sizeof headers, 0) > 0 &&
           pwrite(file, dynamic, sizeof dynamic, IMAGE_DYNAMIC) > 0,
       "room for a shared object");
}

static struct image *furnish(struct image *image) {
  uint8_t *base = image->base;
  *image = (struct image){.base = base,
                          .code = base + IMAGE_CODE,
                          .unreadable = base + IMAGE_UNREADABLE,
                          .header = base + IMAGE_HEADER,
                          .records = base + IMAGE_RECORDS,
                          .at = base + IMAGE_RECORDS,
                          .text_base = base + IMAGE_CODE - 0x100,
                          .data_base = base + IMAGE_CODE - 0x200,
                          .handle = image->handle};
  const uint8_t callee[] = {BYTES8(specimen_calls)};
  const uint8_t jump_to_personality[] = {0xff, 0x25, BYTES4(0), BYTES8(specimen_personality)};
  memcpy(image->code, specimen_code, SPECIMEN_SIZE);
  memcpy(image->code + SPECIMEN_SIZE, callee, sizeof callee);
  memcpy(base + IMAGE_THUNK, jump_to_personality, sizeof jump_to_personality);
  specimen.start = (uintptr_t)image->code;
  specimen.site = specimen.start + SPECIMEN_RETURN;
  specimen.pad = specimen.site;
  specimen.lsda = (uintptr_t)base + IMAGE_LSDA;
  return image;
}

struct image *new_module(void) {
  struct image *image = next_image();
  if (image->base == NULL) {
    char path[] = "./module-XXXXXX";
    const int file = mkstemp(path);
    need(file >= 0, "a file in the working directory");
    write_shared_object(file);
    close(file);
    image->handle = dlopen(path, RTLD_NOW);
    unlink(path);
    struct link_map *map = NULL;
    need(image->handle != NULL && dlinfo(image->handle, RTLD_DI_LINKMAP, &map) == 0, "a module");
    image->base = (uint8_t *)map->l_addr;
    // Its header says read-only, so that an unwinder treats its tables as it does a compiler's.
    need(mprotect(image->base, IMAGE_UNREADABLE, PROT_READ | PROT_WRITE | PROT_EXEC) == 0,
         "a writable code segment");
  }
  return furnish(image);
}

void unload_module(struct image *image) {
  need(dlclose(image->handle) == 0, "a module unloaded");
  image->base = NULL;
}

struct image *new_jit_image(void) {
  struct image *image = next_image();
  if (image->base == NULL) {
    image->base = mmap(NULL, IMAGE_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    need(mprotect(image->base, IMAGE_UNREADABLE, PROT_READ | PROT_WRITE | PROT_EXEC) == 0,
         "executable memory");
  }
  return furnish(image);
}

void put_records_first(struct image *image) {
  image->at = image->records = image->base + IMAGE_EARLY_RECORDS;
}

void load_with_rules(struct bytes rules) {
  struct table table = usual_table();
  table.rules = rules;
  describe(new_module(), table);
}

static void throw_to_inner(void (*action)(void)) {
  inner.role = CATCHES;
  run_through(&specimen, action);
}

void throw_through_specimen(void) {
  throw_to_inner(raise_exception);
  say_landing(&inner);
}

void throw_with_table(struct table table) {
  describe(new_module(), table);
  throw_through_specimen();
}

void say_rbx_after_throw(void) {
  throw_to_inner(raise_exception);
  if (inner.has_landed)
    say("rbx = %s", name_of(inner.at_pad[RBX]));
}

static void (*planned_damage)(void);
static _Unwind_Reason_Code returned;

static void damage_and_raise(void) {
  if (planned_damage != NULL)
    planned_damage();
  returned = _Unwind_RaiseException(thrown);
  leave();
}

static _Unwind_Reason_Code count_frame(struct _Unwind_Context *context, void *count) {
  (void)context;
  if (++*(int *)count < 10000)
    return _URC_NO_REASON;
  say("a backtrace of 10000 frames");
  leave();
}

static void damage_and_trace(void) {
  if (planned_damage != NULL)
    planned_damage();
  int count = 0;
  _Unwind_Backtrace(count_frame, &count);
  leave();
}

void say_if_contained(void (*damage)(void)) {
  planned_damage = damage;
  returned = _URC_NO_REASON;
  note("in a throw");
  throw_to_inner(damage_and_raise);
  if (inner.has_landed && !landed_intact(&inner))
    say_landing(&inner);
  else if (!inner.has_landed && returned == _URC_NO_REASON)
    say("went past the handler in inner");
  else if (!inner.has_landed && returned != _URC_FATAL_PHASE1_ERROR &&
           returned != _URC_END_OF_STACK)
    say("returned %s", reason_name(returned));
  note("in a backtrace");
  if (!is_missing((void (*)(void))_Unwind_Backtrace))
    run_through(&specimen, damage_and_trace);
  say("contained");
}
