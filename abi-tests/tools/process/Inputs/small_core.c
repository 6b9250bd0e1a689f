/* Writes a core of itself to stdout that is small enough to fuzz: its own image, the vDSO, a
   loader's list, an index of registered code, a JIT's list for GDB, a file that it has mapped for
   itself, and a stack of addresses in all of them. The vDSO serves as that file and as an image. */
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/procfs.h>
#include <sys/user.h>

#include "unwind/core/registry/code_index.h"

extern char __ehdr_start[], _end[];
extern const uint8_t built_record[];

struct code_index sample_index;
static struct code_node node;
static struct code_range entries[2];
static struct r_debug debug = {.r_version = 1};
static struct link_map links[2];
static uint64_t stack[6];
static uint64_t listed[2][4];
uint64_t __jit_debug_descriptor[3] = {1, 0, (uint64_t)listed[0]};

enum { MAPPED_AT = 0x70000 };

__asm__(".pushsection .note.uncoil, \"a\", @note\n"
        ".balign 4; .long 7, 4, 5; .asciz \"uncoil\"; .balign 4; .long sample_index - .\n"
        ".section .rodata\n"
        "cie: .long 16, 0; .byte 1, 0, 1, 0x78, 16, 0x0c, 7, 8, 0x90, 1, 0, 0\n"
        "built_record: .long 20, built_record + 4 - cie; .quad 0x1000, 0x100; .asciz \"built\"\n"
        ".popsection");

#define NOTE(name, type)                                                                           \
  struct __attribute__((packed)) {                                                                 \
    Elf64_Nhdr header;                                                                             \
    char owner[8];                                                                                 \
    type content;                                                                                  \
  } name
#define BEGIN_NOTE(note, type)                                                                     \
  ((note).header = (Elf64_Nhdr){5, sizeof(note).content, type}, strcpy((note).owner, "CORE"))

struct vector {
  uint64_t words[8];
};
struct files {
  uint64_t count, page_size, ranges[2][3];
  char paths[32];
};

static void describe_process(uint64_t vdso, uint64_t vdso_size) {
  entries[0] = (struct code_range){
      RANK_UNIT | CODE_BUILT, {0x1000, 0x1100, built_record, built_record + 24, 20, 30}, 0};
  entries[1] = (struct code_range){
      2 * RANK_UNIT | CODE_PROVIDER, {0x2000, 0x2100, built_record, built_record + 24, 0, 30}, 0};
  node = (struct code_node){{2 * RANK_UNIT | 77, 0, 0x2100},
                            {(uint64_t)&entries[0] + 1, (uint64_t)&entries[1] + 1}};
  sample_index.root = (uint64_t)&node;

  links[0] = (struct link_map){(uint64_t)__ehdr_start, "", _DYNAMIC, &links[1], NULL};
  links[1] = (struct link_map){0x5000, "libgone.so", (void *)0x6000, NULL, &links[0]};
  debug.r_map = links;
  for (Elf64_Dyn *entry = _DYNAMIC; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == DT_DEBUG)
      entry->d_un.d_ptr = (uint64_t)&debug;
  memcpy(listed, (uint64_t[2][4]){{(uint64_t)listed[1], 0, vdso, vdso_size}}, sizeof listed);
  memcpy(stack,
         (uint64_t[]){0x2010, (uint64_t)describe_process + 1, vdso + 0xa00, MAPPED_AT + 0xa00,
                      0xa00, 0},
         sizeof stack);
}

int main(void) {
  const uint64_t start = (uint64_t)__ehdr_start, size = (uint64_t)_end - start;
  const uint64_t vdso = getauxval(AT_SYSINFO_EHDR);
  const Elf64_Ehdr *vdso_header = (const Elf64_Ehdr *)vdso;
  const uint64_t vdso_size =
      vdso == 0 ? 0 : vdso_header->e_shoff + vdso_header->e_shnum * sizeof(Elf64_Shdr);
  describe_process(vdso, vdso_size);

  struct {
    Elf64_Ehdr header;
    Elf64_Phdr segments[4];
    NOTE(thread, struct elf_prstatus);
    NOTE(vector, struct vector);
    NOTE(files, struct files);
  } core = {.header = *(const Elf64_Ehdr *)start};
  core.header.e_type = ET_CORE;
  core.header.e_phnum = 4;
  core.header.e_shoff = 0;
  const uint64_t notes = sizeof core.header + sizeof core.segments;
  core.segments[0] = (Elf64_Phdr){PT_NOTE, 0, notes, 0, 0, sizeof core - notes, 0, 4};
  core.segments[1] = (Elf64_Phdr){PT_LOAD, PF_R, sizeof core, start, 0, size, size, 1};
  core.segments[2] =
      (Elf64_Phdr){PT_LOAD, PF_R, sizeof core + size, vdso, 0, vdso_size, vdso_size, 1};
  core.segments[3] =
      (Elf64_Phdr){PT_LOAD, PF_R | PF_X, sizeof core + size, MAPPED_AT, 0, vdso_size, vdso_size, 1};

  BEGIN_NOTE(core.thread, NT_PRSTATUS);
  struct elf_prstatus status = {.pr_pid = 42};
  const struct user_regs_struct registers = {.rip = 0x1010, .rsp = (uint64_t)stack};
  memcpy(status.pr_reg, &registers, sizeof registers);
  core.thread.content = status;
  BEGIN_NOTE(core.vector, NT_AUXV);
  core.vector.content = (struct vector){
      {AT_PHDR, getauxval(AT_PHDR), AT_ENTRY, getauxval(AT_ENTRY), AT_SYSINFO_EHDR, vdso}};
  BEGIN_NOTE(core.files, NT_FILE);
  core.files.content =
      (struct files){2,
                     4096,
                     {{start, start + size, 0}, {MAPPED_AT, MAPPED_AT + vdso_size, 0}},
                     "/small (deleted)\0/mapped"};

  return fwrite(&core, sizeof core, 1, stdout) != 1 || fwrite(__ehdr_start, size, 1, stdout) != 1 ||
         fwrite(vdso_header, 1, vdso_size, stdout) != vdso_size;
}
