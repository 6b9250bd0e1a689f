/* nongnu libunwind's interface, as a program compiled with its headers sees it. It is written apart
   from the library's own header, so that a mistake there cannot hide. */
#ifndef TESTS_UNW_H
#define TESTS_UNW_H

#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#include "require.h"

#define NOINLINE __attribute__((noinline))
/* Keeps the call before it from becoming a jump. */
#define STAY() __asm__ volatile("" ::: "memory")

enum { AX, DX, CX, BX, SI, DI, BP, SP, R12 = 12, R13, R14, R15, IP, CFA };
enum { E_NOMEM = -2, E_BADREG = -3, E_READONLY = -4, E_INVALIDIP = -6, E_BADFRAME = -7 };
enum { E_INVAL = -8, E_NOINFO = -10 };

typedef struct {
  uint64_t opaque[127];
} unw_cursor_t;

typedef struct {
  uint64_t start, end, lsda, handler, gp, flags;
  int32_t format, info_size;
  uint64_t info, extra;
} unw_proc_info_t;

typedef struct {
  int32_t type;
  uint64_t address, extra;
} unw_save_loc_t;

#define LOCAL(name) __asm__("_ULx86_64_" #name)
#define COMMON(name) __asm__("_Ux86_64_" #name)

#ifdef __cplusplus
extern "C" {
#endif
extern void *unw_local_addr_space LOCAL(local_addr_space);
int unw_getcontext(ucontext_t *) COMMON(getcontext);
int unw_init_local(unw_cursor_t *, void *) LOCAL(init_local);
int unw_init_local2(unw_cursor_t *, void *, int) LOCAL(init_local2);
int unw_step(unw_cursor_t *) LOCAL(step);
int unw_resume(unw_cursor_t *) LOCAL(resume);
int unw_is_signal_frame(unw_cursor_t *) LOCAL(is_signal_frame);
int unw_get_reg(unw_cursor_t *, int, uint64_t *) LOCAL(get_reg);
int unw_set_reg(unw_cursor_t *, int, uint64_t) LOCAL(set_reg);
int unw_get_fpreg(unw_cursor_t *, int, long double *) LOCAL(get_fpreg);
int unw_set_fpreg(unw_cursor_t *, int, long double) LOCAL(set_fpreg);
int unw_is_fpreg(int) COMMON(is_fpreg);
int unw_get_save_loc(unw_cursor_t *, int, unw_save_loc_t *) LOCAL(get_save_loc);
int unw_get_proc_info(unw_cursor_t *, unw_proc_info_t *) LOCAL(get_proc_info);
int unw_get_proc_info_by_ip(void *, uint64_t, unw_proc_info_t *, void *) LOCAL(get_proc_info_by_ip);
int unw_get_proc_name(unw_cursor_t *, char *, size_t, uint64_t *) LOCAL(get_proc_name);
int unw_get_proc_name_by_ip(void *, uint64_t, char *, size_t, uint64_t *, void *)
    LOCAL(get_proc_name_by_ip);
void unw_flush_cache(void *, uint64_t, uint64_t) COMMON(flush_cache);
int unw_set_caching_policy(void *, int) LOCAL(set_caching_policy);
int unw_set_cache_size(void *, size_t, int) LOCAL(set_cache_size);
const char *unw_regname(int) COMMON(regname);
const char *unw_strerror(int) COMMON(strerror);
int unw_backtrace(void **, int);
int unw_backtrace2(void **, int, void *, int);
#ifdef __cplusplus
}
#endif

static inline uint64_t register_of(unw_cursor_t *cursor, int number) {
  uint64_t value;
  REQUIRE(unw_get_reg(cursor, number, &value) == 0);
  return value;
}

#endif
