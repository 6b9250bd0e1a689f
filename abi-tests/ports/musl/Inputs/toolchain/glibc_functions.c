/* What a libstdc++ that was built for glibc calls, and musl lacks. */
#include <locale.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <time.h>

char __libc_single_threaded;

uint32_t arc4random(void) {
  return (uint32_t)mrand48();
}

/* musl has a hidden one, which a static link takes. */
__attribute__((weak)) size_t __strftime_l(char *out, size_t size, const char *format,
                                          const struct tm *time, locale_t locale) {
  return strftime_l(out, size, format, time, locale);
}

/* A key for each object is wasteful, and enough for a test. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *owner) {
  (void)owner;
  pthread_key_t key;
  return pthread_key_create(&key, destructor) != 0 ? -1 : pthread_setspecific(key, object);
}
