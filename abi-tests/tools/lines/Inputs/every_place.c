/* usage: every_place LIBRARY [DEBUG_DIRECTORIES [ROOT]]
   Prints the places at each address of a library's code, and then what could not be read. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include <uncoil/lines.h>

int main(int argc, char **argv) {
  const uintptr_t entry = (uintptr_t)dlsym(dlopen(argv[1], RTLD_NOW), "first_entry");
  const uncoil_process_options options = {sizeof options, argc > 2 ? argv[2] : NULL,
                                          .sysroot = argc > 3 ? argv[3] : NULL};
  uncoil_process *self = uncoil_process_open_self(&options, NULL);
  uncoil_lines *lines = uncoil_lines_open(self, NULL);
  const uncoil_module *module = uncoil_process_locate(self, entry, false)->module;
  for (uint64_t address = module->start; address < module->end; address++) {
    const char *section = uncoil_process_locate(self, address, false)->section;
    if (section == NULL || strcmp(section, ".text") != 0)
      continue;
    for (const uncoil_source_place *place = uncoil_lines_find(lines, address, false); place != NULL;
         place = place->inlined_at)
      printf("%lx %s %s:%u%s\n", address - module->load_bias, place->function, place->file,
             place->line, place->inlined_at != NULL ? " inlined" : "");
  }
  if (uncoil_process_problems(self) != NULL)
    puts(uncoil_process_problems(self));
  uncoil_lines_close(lines);
  uncoil_process_close(self);
}
