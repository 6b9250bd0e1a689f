#include "unwind/tools/lines/libdw.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "unwind/tools/lines/debug_info.h"

enum { MAX_SECTIONS = 8, MAX_NAME_BYTES = 32 };

struct libdw_functions libdw;
static bool is_loaded;

#define LIBDW_BINDING(name) {#name, (void **)&libdw.name},

static void open_libdw(void) {
  static const struct {
    const char *name;
    void **slot;
  } bindings[] = {LIBDW_FUNCTIONS(LIBDW_BINDING)};
  void *library = dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL);
  is_loaded = library != NULL;
  for (size_t i = 0; is_loaded && i < COUNT_OF(bindings); i++)
    is_loaded = (*bindings[i].slot = dlsym(library, bindings[i].name)) != NULL;
}

const char *libdw_load(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, open_libdw);
  return is_loaded ? NULL
                   : "source lines need libdw.so.1 from elfutils 0.171 or later: install libdw1 "
                     "(Debian, Ubuntu) or elfutils-libs (Fedora)";
}

Dwarf *libdw_open(const char *path) {
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0)
    return NULL;
  Dwarf *dwarf = libdw.dwarf_begin(descriptor, DWARF_C_READ);
  if (dwarf != NULL)
    libdw.elf_cntl(libdw.dwarf_getelf(dwarf), ELF_C_FDREAD);
  close(descriptor);
  return dwarf;
}

/* An ELF file of empty sections. After the null one comes that of the names. */
struct empty_file {
  Elf64_Ehdr header;
  Elf64_Shdr null, of_names, sections[MAX_SECTIONS];
  char names[MAX_SECTIONS + 1][MAX_NAME_BYTES];
};

static void point_at(Elf_Data *data, struct span bytes) {
  if (data != NULL) {
    data->d_buf = pointer_at(address_of(bytes.data));
    data->d_size = bytes.size;
  }
}

/* libelf lets its caller say where a section's data is, so nothing is copied. */
Dwarf *libdw_open_sections(const struct named_bytes *sections, size_t count, struct arena *arena) {
  struct empty_file *file = count <= MAX_SECTIONS ? arena_allocate(arena, 1, sizeof *file) : NULL;
  if (file == NULL)
    return NULL;
  file->header = (Elf64_Ehdr){
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
      .e_version = EV_CURRENT,
      .e_shoff = offsetof(struct empty_file, null),
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = (uint16_t)(count + 2),
      .e_shstrndx = 1};
  file->of_names = (Elf64_Shdr){.sh_type = SHT_STRTAB,
                                .sh_offset = offsetof(struct empty_file, names),
                                .sh_size = sizeof file->names};
  for (size_t i = 0; i < count; i++) {
    (void)snprintf(file->names[i + 1], MAX_NAME_BYTES, "%s", sections[i].name);
    file->sections[i] =
        (Elf64_Shdr){.sh_name = (uint32_t)(i + 1) * MAX_NAME_BYTES, .sh_type = SHT_PROGBITS};
  }
  Elf *elf = libdw.elf_memory((char *)file, sizeof *file);
  for (size_t i = 0; i < count; i++) {
    /* Which of the two libdw asks for depends on its version. */
    Elf_Scn *section = libdw.elf_getscn(elf, i + 2);
    point_at(libdw.elf_rawdata(section, NULL), sections[i].bytes);
    point_at(libdw.elf_getdata(section, NULL), sections[i].bytes);
  }
  Dwarf *dwarf = elf != NULL ? libdw.dwarf_begin_elf(elf, DWARF_C_READ, NULL) : NULL;
  if (dwarf == NULL)
    libdw.elf_end(elf);
  return dwarf;
}

void libdw_close_sections(Dwarf *dwarf) {
  Elf *elf = libdw.dwarf_getelf(dwarf);
  libdw.dwarf_end(dwarf);
  libdw.elf_end(elf);
}
