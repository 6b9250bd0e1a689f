/* The parts of `uncoil throws`. */
#pragma once

#include "unwind/tools/cli/commands.h"
#include "unwind/tools/cli/throws/throw_report.h"

struct supervised_run {
  int status; /* As wait gives it. */
  uint64_t cpu_nanoseconds;
};

/* Runs the command as a child, and passes signals on to it until it ends. False, having complained,
   if it cannot be started. */
bool throws_supervise(char *const *command, struct recording *recording, struct held_files *held,
                      struct supervised_run *run);

/* Returns the program's exit status, or dies by the signal that it died by. */
int throws_end_as(int status);

void throws_print_table(FILE *stream, const struct throw_report *report, size_t limit,
                        bool shows_stacks);

/* Explains each group of throws that could not be caught. */
void throws_print_failures(FILE *stream, const struct throw_report *report, size_t limit);

/* Why a path's throws could not be caught, as a clause. Null if that is not so. */
const char *throws_failure_cause(const struct throw_path *path, struct arena *arena);

/* A frame's function, or its file and address for want of one. */
const char *throws_function_text(const struct frame_name *name, struct arena *arena);

void throws_print_folded(FILE *stream, const struct throw_report *report, bool weighs_time);

/* Leaves the object open for throws_finish_json, since naming the frames may add problems. */
void throws_print_json(FILE *stream, const struct throw_report *report, size_t limit,
                       bool shows_stacks);
void throws_finish_json(FILE *stream, const char *problems);
