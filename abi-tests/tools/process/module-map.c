// The module map is the loader's, however the program was linked and started.
//
// RUN: rm -rf %t && mkdir -p '%t/a b'
// RUN: %cc -O1 -shared -fPIC %inputs/library.c -o '%t/a b/lib.so'
// RUN: %cc -O1 -shared -fPIC %inputs/library.c -DVERSION=2 -Wl,-Ttext-segment=0x10000000,--build-id=0x0123abcd -o %t/based.so
// RUN: %cc -O1 %s %inspect -o %t/pie && %t/pie '%t/a b/lib.so' %t/based.so
// RUN: /lib64/ld-linux-x86-64.so.2 %t/pie '%t/a b/lib.so' %t/based.so
// RUN: %cc -O1 -no-pie %s %inspect -o %t/fixed && %t/fixed '%t/a b/lib.so' %t/based.so
#define _GNU_SOURCE
#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <uncoil/inspect.h>

static uncoil_process *self;
static int variable[4] = {1};

__asm__(".text\n"
        "label: nop; nop; ret\n"
        ".type outer, @function; outer: nop\n"
        ".type inner, @function; inner: nop; .size inner, 1\n"
        "nop; .size outer, 3\n"
        "ret");
extern const char label[], outer[];

static const uncoil_location *locate(const void *address) {
  return uncoil_process_locate(self, (uintptr_t)address, false);
}

static bool is_named(const void *address, const char *name, uint64_t offset) {
  const uncoil_location *location = locate(address);
  return location->function != NULL && strcmp(location->function, name) == 0 &&
         location->offset == offset;
}

static size_t module_count(void) {
  assert(uncoil_process_refresh(self, NULL));
  size_t count = 0;
  uint64_t end = 0;
  for (const uncoil_module *module; (module = uncoil_process_module(self, count)); count++) {
    assert(module->start >= end);
    end = module->end;
  }
  return count;
}

static int check_module(struct dl_phdr_info *info, size_t size, void *count) {
  (void)size;
  for (int i = 0; i < info->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
    if (segment->p_type != PT_LOAD)
      continue;
    const char *first = (const char *)(info->dlpi_addr + segment->p_vaddr);
    const uncoil_module *module = locate(first)->module;
    assert(module != NULL && module->load_bias == info->dlpi_addr);
    assert(locate(first + segment->p_memsz - 1)->module == module);
  }
  ++*(size_t *)count;
  return 0;
}

static size_t check_against_loader(void) {
  const size_t ours = module_count();
  size_t count = 0;
  dl_iterate_phdr(check_module, &count);
  assert(count == ours);
  return count;
}

static void check_names(void) {
  assert(is_named((char *)check_names + 1, "check_names", 1));
  assert(strcmp(locate(check_names)->section, ".text") == 0);
  assert(is_named(&variable[1], "variable", sizeof(int)));
  assert(strcmp(locate(variable)->section, ".data") == 0);
  assert(is_named(label + 2, "label", 2));
  assert(is_named(outer + 1, "inner", 0) && is_named(outer + 2, "outer", 2));
  assert(locate(outer + 3)->function == NULL);
  /* A return address just past a function belongs to it. */
  const uncoil_location *location = uncoil_process_locate(self, (uintptr_t)outer + 3, true);
  assert(strcmp(location->function, "outer") == 0 && location->offset == 3);

  char line[24];
  assert(uncoil_format_location(locate(NULL), line, sizeof line) == 21);
  assert(strcmp(line, "0x0000000000000000 ??") == 0);
  assert(uncoil_format_location(locate(NULL), line, 3) == 21 && strcmp(line, "0x") == 0);

  char *name = uncoil_demangle("_ZN1a1bEi@plt");
  assert(strcmp(name, "a::b(int)@plt") == 0);
  free(name);
  assert(uncoil_demangle("f") == NULL && uncoil_demangle("_Z") == NULL);
}

static void check_libraries(const char *path, const char *based_path) {
  const size_t before = check_against_loader();
  /* A library that is merely mapped is not a module. */
  const void *data = mmap(NULL, 16384, PROT_READ, MAP_PRIVATE, open(path, O_RDONLY), 0);
  assert(data != MAP_FAILED && check_against_loader() == before && locate(data)->module == NULL);

  void *library = dlopen(path, RTLD_NOW), *based = dlopen(based_path, RTLD_NOW);
  const void *entry = dlsym(library, "library_entry");
  assert(locate(entry)->module == NULL && module_count() == before + 2);
  errno = EDOM;
  assert(is_named(entry, "library_entry", 0) && errno == EDOM);
  assert(strstr(locate(entry)->module->path, "/a b/lib.so") != NULL);
  assert(strcmp(locate(dlsym(based, "library_entry"))->module->build_id, "0123abcd") == 0);
  check_against_loader();
  dlclose(library);
  assert(check_against_loader() == before + 1 && locate(entry)->module == NULL);

  entry = dlsym(dlmopen(LM_ID_NEWLM, path, RTLD_NOW), "library_entry");
  assert(module_count() > before + 1 && is_named(entry, "library_entry", 0));

  void *vdso = dlopen("linux-vdso.so.1", RTLD_NOW | RTLD_NOLOAD);
  if (getauxval(AT_SYSINFO_EHDR) != 0) {
    entry = dlsym(vdso, "__vdso_time");
    assert(is_named(entry, "time", 0) && strcmp(locate(entry)->module->path, "[vdso]") == 0);
    assert(strcmp(locate(entry)->section, ".text") == 0);
  }
}

int main(int argc, char **argv) {
  uncoil_error error;
  assert(uncoil_process_open_self(&(uncoil_process_options){0}, &error) == NULL);
  assert(error.number == EINVAL);
  self = uncoil_process_open_self(NULL, NULL);
  assert(!uncoil_process_stop(self, &error) && uncoil_process_thread(self, 0) == NULL);
  check_against_loader();
  assert(strcmp(locate(main)->module->path, realpath(argv[0], NULL)) == 0);
  check_names();
  assert(argc == 3);
  check_libraries(argv[1], argv[2]);
  uncoil_process_load(self);
  assert(uncoil_process_problems(self) == NULL);
  /* What is loaded survives a refresh that can open nothing. */
  assert(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, 0}) == 0 && module_count() > 0);
  assert(is_named(variable, "variable", 0));
  uncoil_process_close(self);
}
