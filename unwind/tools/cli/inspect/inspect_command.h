/* The parts of `uncoil inspect`. Those that return false have complained. */
#pragma once

#include "unwind/tools/cli/contents.h"
#include "unwind/tools/cli/libraries.h"

enum { EXIT_INACTIVE = 3 };

/* inspect_text.c. Begins a line of the report. An empty label continues the field above. */
void print_field(const char *label, const char *format, ...) FORMATS(2);

/* A function's name for people. Its text lasts as long as the object. */
const char *display_name(struct object *object, const char *name);
const char *personality_text(struct object *object, struct referent personality);

/* inspect_verdict.c. The second returns the exit status. */
void print_file_verdict(const struct libraries *libraries);
int inspect_process(int pid);

/* inspect_symbols.c */
void print_unwinder(const struct libraries *libraries);
void print_unwinder_symbols(struct object *object, bool lists_all);

/* inspect_cfa.c */
bool print_personalities(const struct libraries *libraries);

/* inspect_address.c */
bool print_address(struct object *object, uint64_t address, bool is_return_address);
