/* The forms that a report takes. */
#pragma once

#include "unwind/tools/cli/commands.h"
#include "unwind/tools/cli/throws/throw_report.h"

/* ---- Words (throws_words.c). None of these is null unless it says so. */

/* A frame's function, or its file and address for want of one. */
const char *function_text(const struct frame_name *name, struct arena *arena);

/* The same with its line. A brief one has no directory, and no long lists of arguments. */
const char *site_text(const struct frame_name *name, bool is_brief, struct arena *arena);

const char *time_text(uint64_t nanoseconds, struct arena *arena);

/* One frame to a line, with recursion folded. Frame `marked` ends with `mark`. */
void print_named_stack(FILE *stream, const struct named_stack *stack, const char *indent,
                       size_t marked, const char *mark);
void print_path_stack(FILE *stream, const struct throw_path *path, const char *indent);

/* ---- What went wrong (throws_endings.c) */

/* Why a path's throws could not be caught, as a clause. Null if that is not so. */
const char *failure_cause(const struct throw_path *path, struct arena *arena);

/* Explains each death, and up to `limit` other groups of throws that could not be caught. */
void throws_print_endings(FILE *stream, const struct throw_report *report, size_t limit);

/* ---- The table (throws_text.c) */

void throws_print_table(FILE *stream, const struct throw_report *report, size_t limit,
                        bool shows_stacks);

/* The totals, and whether uncoil helps. */
void throws_print_summary(FILE *stream, const struct throw_report *report);

/* The share of its CPU time that the run saves on uncoil. Negative if that is unknown. */
double saved_share(const struct throw_report *report);

/* ---- For other tools (throws_formats.c) */

void throws_print_folded(FILE *stream, const struct throw_report *report, bool weighs_time);

/* Leaves the object open for throws_finish_json, since naming the frames may add problems. */
void throws_print_json(FILE *stream, const struct throw_report *report, size_t limit,
                       bool shows_stacks);
void throws_finish_json(FILE *stream, const char *problems);
