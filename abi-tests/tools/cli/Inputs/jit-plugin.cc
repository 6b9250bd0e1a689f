// Registers a table for generated code, and then throws and ends a thread through that code.
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "noisy.h"

// The function that an environment variable names, from the library that LIBRARY names, if any.
static void *call_named(const char *variable, const void *table, void *object) {
  void *library = getenv("LIBRARY") ? dlopen(getenv("LIBRARY"), RTLD_LAZY) : RTLD_DEFAULT;
  using Call = void *(const void *, void *, void *, void *);
  return reinterpret_cast<Call *>(dlsym(library, getenv(variable)))(table, object, nullptr,
                                                                    nullptr);
}

// push %rax; call *%rdi; pop %rcx; ret
static const unsigned char code[] = {0x50, 0xff, 0xd7, 0x59, 0xc3};
// A CIE, an FDE for the five bytes at the start of the page, and the terminator.
static const unsigned char table[] = {
    20, 0, 0,    0, 0, 0,    0,    0,  1, 'z', 'R', 0, 1, 0x78, 16,   1,    0x1b, 0x0c,
    7,  8, 0x90, 1, 0, 0,    20,   0,  0, 0,   28,  0, 0, 0,    0xd0, 0xff, 0xff, 0xff,
    5,  0, 0,    0, 0, 0x41, 0x0e, 16, 0, 0,   0,   0, 0, 0,    0,    0};
static void (*call)(void (*)());

static void *leave(void *) {
  Noisy noisy{"thread"};
  call([] { pthread_exit(nullptr); });
  return nullptr;
}

int main() {
  alignas(4096) static char variable[4096];
  char *page = static_cast<char *>(
      mmap(variable, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
           MAP_PRIVATE | MAP_ANONYMOUS | (getenv("IN_VARIABLE") ? MAP_FIXED : 0), -1, 0));
  memcpy(page, code, sizeof code);
  void *object[8];
  call_named("ADD", memcpy(page + 16, table, sizeof table), object);
  call = reinterpret_cast<decltype(call)>(page);
  try {
    Noisy noisy{"noisy"};
    call([] { throw 1; });
  } catch (int) {
    puts("caught");
  }
  pthread_t thread;
  if (pthread_create(&thread, nullptr, leave, nullptr) || pthread_join(thread, nullptr))
    return 1;
  return call_named("REMOVE", page + 16, nullptr) != object && strstr(getenv("ADD"), "_info");
}
