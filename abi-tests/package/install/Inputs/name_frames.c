// Uses both libraries to name the function that it is in.
#include <stdio.h>
#include <uncoil.h>
#include <uncoil/inspect.h>

// CHECK: in main
int main(void) {
  void *address;
  uncoil_process *process = uncoil_process_open_self(NULL, NULL);
  if (process == NULL || uncoil_backtrace(&address, 1) != 1)
    return 1;
  printf("in %s\n", uncoil_process_locate(process, (uintptr_t)address, true)->function);
  uncoil_process_close(process);
  return 0;
}
