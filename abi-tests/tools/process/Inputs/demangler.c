/* Demangles each line of its input. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uncoil/inspect.h>

int main(void) {
  char *line = NULL;
  for (size_t size = 0; getline(&line, &size, stdin) > 0;) {
    line[strcspn(line, "\n")] = '\0';
    char *plain = uncoil_demangle(line);
    puts(plain != NULL ? plain : "(none)");
    free(plain);
  }
  free(line);
}
