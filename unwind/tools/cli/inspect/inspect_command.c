/* uncoil inspect: what a file means to an unwinder, as a whole or at one address. */
#include "unwind/tools/cli/inspect/inspect_command.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

#include "unwind/core/base/spelling.h"
#include "unwind/core/base/text.h"
#include "unwind/include/uncoil/inspect.h"
#include "unwind/tools/cli/commands.h"

static const char usage[] =
    "usage: uncoil inspect [OPTION...] FILE [ADDRESS]\n"
    "       uncoil inspect --pid PID\n"
    "Says whether the throws of a program, a library or a running process reach uncoil, and\n"
    "what to do if not. For a file, it then shows the unwinder, the exception routines\n"
    "(personalities) and the symbols that it uses. With an address, it shows how to unwind\n"
    "from there instead.\n"
    "\n"
    "ADDRESS is in hexadecimal, as objdump shows it, or is SYMBOL or SYMBOL+OFFSET.\n"
    "\n"
    "  --pid PID             examine a running process, without stopping it\n"
    "  --symbols             list the unwinder symbols, however many there are\n"
    "  -r, --return-address  describe the call that returns to ADDRESS\n"
    "  --debug-dir DIRS      look for debug files in DIRS, separated by colons\n"
    "                        (default /usr/lib/debug)\n"
    "\n"
    "Exits with 0; or with 1 if something cannot be read, 2 if the command line is wrong,\n"
    "3 if any throws of the process miss uncoil.\n"
    "\n"
    "Examples:\n"
    "  uncoil inspect ./server\n"
    "  uncoil inspect --pid 1234\n"
    "  uncoil inspect ./server main+0x1c\n";

struct inspect_request {
  struct arena arena;
  const char *file, *address, *pid_text;
  uint32_t pid;
  struct search_paths paths;
  bool is_return_address, lists_symbols, wants_help;
};

static bool parse_pid(struct inspect_request *request, const char *file) {
  if (file != NULL || request->is_return_address || request->lists_symbols)
    return refuse_usage("--pid cannot go with ", file != NULL             ? file
                                                 : request->lists_symbols ? "--symbols"
                                                                          : "--return-address");
  return (phrase_to_number(phrase_of(request->pid_text), INT32_MAX, &request->pid) &&
          request->pid != 0) ||
         refuse_usage("not a process id: ", request->pid_text);
}

static bool parse_request(int argc, char **argv, struct inspect_request *request) {
  static const struct option options[] = {
      {"debug-dir", required_argument, NULL, 'd'}, {"help", no_argument, NULL, 'h'},
      {"pid", required_argument, NULL, 'p'},       {"return-address", no_argument, NULL, 'r'},
      {"symbols", no_argument, NULL, 's'},         {0}};
  for (int option; (option = getopt_long(argc, argv, ":hr", options, NULL)) != -1;) {
    if (option == '?' || option == ':')
      return refuse_option(option, argv);
    if (option == 'd' && !take_directories(&request->arena, &request->paths.debug_directories))
      return false;
    if (option == 'p' && !take_once("--pid", &request->pid_text))
      return false;
    request->lists_symbols |= option == 's';
    request->wants_help |= option == 'h';
    request->is_return_address |= option == 'r';
  }
  if (request->wants_help)
    return true;
  if (request->pid_text != NULL)
    return parse_pid(request, argv[optind]);
  if (argc - optind < 1 || argc - optind > 2)
    return refuse_usage("give a file, and at most one address", "");
  request->file = argv[optind];
  request->address = argv[optind + 1];
  return request->address != NULL || !request->is_return_address ||
         refuse_usage("--return-address needs an address", "");
}

static bool parse_number(const char *text, int base, uint64_t *number) {
  char *end;
  errno = 0;
  *number = strtoull(text, &end, base);
  return isxdigit((unsigned char)text[0]) && *end == '\0' && errno == 0;
}

/* C++ names may be given as `uncoil stack` prints them, with or without their parameters. */
static bool is_named(const char *symbol, const char *name) {
  char *demangled = uncoil_demangle(symbol);
  const char *rest = demangled != NULL ? text_after(demangled, name) : NULL;
  const bool matches =
      rest != NULL && (rest[0] == '\0' || (rest[0] == '(' && strchr(symbol, '.') == NULL));
  free(demangled);
  return matches || strcmp(symbol, name) == 0;
}

/* Where the symbols of one name are. Overloads, versions and static functions may share it. */
struct matches {
  uint64_t address;
  const char *lines; /* One for each, or null if there is none. */
  bool has_several;
};

static void match_symbols(struct object *object, struct elf_symbols symbols, uint64_t shift,
                          const char *name, struct matches *matches) {
  Elf64_Sym symbol;
  const char *candidate;
  for (size_t i = 0; name[0] != '\0' && elf_symbol(&symbols, i, &symbol, &candidate); i++) {
    const bool has_address = symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_ABS &&
                             ELF64_ST_TYPE(symbol.st_info) != STT_TLS;
    if (!has_address || !is_named(candidate, name))
      continue;
    const uint64_t address = symbol.st_value + shift;
    matches->has_several |= matches->lines != NULL && address != matches->address;
    matches->address = address;
    arena_add_line(&object->arena, &matches->lines, "0x%lx %s", address,
                   display_name(object, candidate));
  }
}

/* A symbol comes first, because `add` and `f` are numbers too. */
static bool parse_address(struct object *object, const char *text, uint64_t *address) {
  const char *plus = strrchr(text, '+');
  uint64_t offset;
  const bool has_offset = plus != NULL && parse_number(plus + 1, 0, &offset);
  const char *name =
      has_offset ? arena_copy_text(&object->arena, text, (size_t)(plus - text)) : text;
  struct matches matches = {0};
  if (!isdigit((unsigned char)name[0])) {
    match_symbols(object, elf_dynamic_symbols(&object->elf), 0, name, &matches);
    match_symbols(object, elf_static_symbols(&object->elf), 0, name, &matches);
    if (object_debug_file(object) != NULL)
      match_symbols(object, elf_static_symbols(&object->debug.elf), object->debug.shift, name,
                    &matches);
  }
  if (matches.has_several) {
    complain("several symbols are named '%s': give its parameters, or an address", name);
    complain_of_each("  ", matches.lines);
    return false;
  }
  if (matches.lines != NULL) {
    *address = matches.address + (has_offset ? offset : 0);
    return true;
  }
  if (parse_number(text, 16, address))
    return true;
  complain("'%s' is neither a hexadecimal address nor a symbol of %s", text, object->path);
  return false;
}

static const char *kind_of(const struct elf *elf) {
  return linkage_is_static(elf)    ? "static program"
         : linkage_is_library(elf) ? "shared library"
                                   : "dynamic program";
}

static void print_identity(struct object *object) {
  const struct elf *elf = &object->elf;
  print_field("module", "%s (%s%s)", object->path, kind_of(elf),
              elf_static_symbols(elf).entries.size == 0 ? ", stripped" : "");
  if (object->build_id.size != 0)
    print_field("build id", "%s", build_id_text(&object->arena, object->build_id));
  if (object_debug_file(object) != NULL)
    print_field("debug file", "%s", object->debug.path);
}

static bool report(struct object *object, const struct inspect_request *request) {
  if (request->address != NULL) {
    uint64_t address;
    if (!parse_address(object, request->address, &address))
      return false;
    print_identity(object);
    return print_address(object, address, request->is_return_address);
  }
  struct libraries libraries;
  libraries_of_untrusted(&libraries, request->file, object);
  print_file_verdict(&libraries);
  print_identity(object);
  print_unwinder(&libraries);
  const bool is_whole = print_personalities(&libraries);
  print_unwinder_symbols(object, request->lists_symbols);
  libraries_close(&libraries);
  return is_whole;
}

static const char *why_unsuitable(const struct elf *elf) {
  if (elf->header.e_type == ET_CORE)
    return "a core file: see 'uncoil stack --core'";
  if (elf->header.e_type != ET_EXEC && elf->header.e_type != ET_DYN)
    return "not a program or shared library: link it first";
  Elf64_Shdr text;
  if (elf_find_section(elf, ".text", &text) && text.sh_type == SHT_NOBITS)
    return "a debug file: give the program or library that it belongs to";
  return elf->is_truncated ? "the file is truncated" : NULL;
}

static bool inspect(struct inspect_request *request) {
  const char *ignored = NULL;
  check_debug_directories(&request->paths, &request->arena, &ignored);
  complain_of_each("", ignored);
  char path[PATH_MAX];
  const char *error = realpath(request->file, path) == NULL ? strerror(errno) : NULL;
  struct object *object = error == NULL ? object_open(path, &request->paths, &error) : NULL;
  bool is_reported = false;
  if (object == NULL || (error = why_unsuitable(&object->elf)) != NULL) {
    complain("%s: %s", request->file, error);
  } else {
    is_reported = report(object, request);
    complain_of_each(arena_format(&object->arena, "%s: ", request->file), object->problems);
  }
  object_close(object);
  return finish_output() && is_reported && ignored == NULL;
}

int inspect_command(int argc, char **argv) {
  struct inspect_request request = {0};
  int status = EXIT_USAGE;
  if (parse_request(argc, argv, &request))
    status = request.pid != 0 ? inspect_process((int)request.pid)
             : (request.wants_help ? print_help(usage) : inspect(&request)) ? EXIT_SUCCESS
                                                                            : EXIT_FAILURE;
  arena_release(&request.arena);
  return status;
}
