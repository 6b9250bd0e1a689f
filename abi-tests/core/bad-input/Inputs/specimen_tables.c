#include "specimen_tables.h"

#include <assert.h>
#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>

struct specimen specimen;
struct tables *tables;
Elf64_Ehdr *elf_header;
uint64_t unreadable;
const void *entry_point;

static uint64_t base;
static Elf64_Phdr *eh_frame_segment;

void __gxx_personality_v0(void);

void list_fde(uint32_t index, const struct test_fde *fde) {
  struct test_header *header = &tables->header;
  header->pairs[index][0] = (int32_t)(fde->start - address_of(header));
  header->pairs[index][1] = (int32_t)(address_of(fde) - address_of(header));
  header->count = index + 1;
}

static void write_fde(struct test_fde *fde, uint64_t size) {
  *fde = (struct test_fde){.length = sizeof *fde - sizeof fde->length,
                           .cie = (uint32_t)(address_of(fde) + 4 - address_of(&tables->cie)),
                           .start = specimen.start,
                           .size = size,
                           .data_size = sizeof fde->lsda};
}

static void write_tables(void) {
  tables->header = (struct test_header){.version = 1,
                                        .count_encoding = DW_EH_PE_udata4,
                                        .table_encoding = DW_EH_PE_datarel | DW_EH_PE_sdata4,
                                        .frames = address_of(&tables->cie)};
  tables->personality_slot = (uintptr_t)__gxx_personality_v0;
  tables->cie = (struct test_cie){
      .length = sizeof tables->cie - sizeof tables->cie.length,
      .version = 1,
      .augmentation = "zPLR",
      .code_alignment = 1,
      .data_alignment = -8 & 0x7f,
      .return_column = UNCOIL_RIP,
      .data_size = 11,
      .personality_encoding = DW_EH_PE_indirect,
      .personality = address_of(tables) + offsetof(struct tables, personality_slot),
      .rules = {DW_CFA_def_cfa, UNCOIL_RSP, 16, DW_CFA_offset + UNCOIL_RBP, 2,
                DW_CFA_offset + UNCOIL_RIP, 1}};
  write_fde(&tables->empty_fde, 0);
  write_fde(&tables->fde, 32);
  list_fde(0, &tables->fde);
  entry_point = is_registered ? (void *)&tables->cie : &tables->header;
}

/* Ends the library's last segment at `unreadable`, so that a read beyond its bounds faults. Marks it
   read-only, as a compiler's tables are, since others are never cached. */
static void edit_program_headers(void) {
  elf_header = pointer_at(base);
  mprotect(pointer_at(base), PAGE_BYTES, PROT_READ | PROT_WRITE);
  mprotect(pointer_at(unreadable), PAGE_BYTES, PROT_NONE);
  Elf64_Phdr *segment = pointer_at(base + elf_header->e_phoff);
  for (size_t i = 0; i < elf_header->e_phnum; i++, segment++) {
    if (segment->p_type == PT_GNU_EH_FRAME)
      eh_frame_segment = segment;
    if (segment->p_type == PT_LOAD && unreadable - base - segment->p_vaddr < segment->p_memsz) {
      segment->p_memsz = unreadable - base - segment->p_vaddr;
      segment->p_flags = PF_R;
    }
  }
}

void load_specimen(const char *library) {
  void *handle = dlopen(library, RTLD_NOW);
  assert(handle != NULL);
  specimen.function = dlsym(handle, "specimen");
  specimen.start = (uintptr_t)specimen.function;
  specimen.return_address = address_of(dlsym(handle, "specimen_return"));
  specimen.landing_pad = address_of(dlsym(handle, "specimen_pad"));
  unreadable = address_of(dlsym(handle, "room")) + 2 * PAGE_BYTES;
  tables = pointer_at(unreadable - sizeof *tables);
  Dl_info info;
  dladdr(tables, &info);
  base = address_of(info.dli_fbase);
  edit_program_headers();
  write_tables();
  eh_frame_segment->p_type = PT_NULL;
}

void install_tables(void) {
  if (entry_point != NULL && is_registered) {
    __register_frame(entry_point);
  } else if (entry_point != NULL) {
    eh_frame_segment->p_type = PT_GNU_EH_FRAME;
    eh_frame_segment->p_vaddr = address_of(entry_point) - base;
  }
}

void write_plain_cie(const uint8_t *fields, size_t size) {
  uint8_t *first = (uint8_t *)&tables->cie + offsetof(struct test_cie, version);
  memset(first, DW_CFA_nop, (size_t)(tables->cie.rules - first));
  memcpy(first, fields, size);
  tables->fde.data_size = DW_CFA_nop;
}

void add_rules(const uint8_t *rules, size_t size) {
  static size_t used;
  assert(used + size <= sizeof tables->fde.rules);
  memcpy(tables->fde.rules + used, rules, size);
  used += size;
}

uint8_t *fenced_pages(size_t count) {
  uint8_t *pages = mmap(NULL, (count + 2) * PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
  assert(pages != MAP_FAILED);
  mprotect(pages + PAGE_BYTES, count * PAGE_BYTES, PROT_READ | PROT_WRITE);
  return pages + (count + 1) * PAGE_BYTES;
}
