// Debian's libluajit-5.1.a also expects libc's stream pointers to be copied into its own file.
#include <stdio.h>

__attribute__((visibility("hidden"))) FILE *own_stdin, *own_stdout, *own_stderr;

__attribute__((constructor)) static void copy_streams(void) {
  own_stdin = stdin;
  own_stdout = stdout;
  own_stderr = stderr;
}
