/* The binary interface of nongnu libunwind's local API on x86-64. Programs are compiled with that
   library's headers; the names here are the ones that its macros expand to. */
#pragma once

#include <ucontext.h>

#include "unwind/core/base/compiler.h"

/* Functions return these negated. */
enum unw_error {
  UNW_ESUCCESS,
  UNW_EUNSPEC,
  UNW_ENOMEM,
  UNW_EBADREG,
  UNW_EREADONLYREG,
  UNW_ESTOPUNWIND,
  UNW_EINVALIDIP,
  UNW_EBADFRAME,
  UNW_EINVAL,
  UNW_EBADVERSION,
  UNW_ENOINFO,
};

/* Registers have DWARF's numbers. This one follows %rip, and is GCC's meaning of the CFA. */
enum { UNW_X86_64_CFA = 17 };
enum { UNW_CURSOR_BYTES = 1016 };
enum { UNW_INIT_SIGNAL_FRAME = 1 };
enum { UNW_INFO_FORMAT_TABLE = 1 };
enum { UNW_CACHE_NONE, UNW_CACHE_GLOBAL, UNW_CACHE_PER_THREAD };
enum { UNW_SLT_NONE, UNW_SLT_MEMORY };

struct unw_proc_info {
  uint64_t start_ip, end_ip, lsda, handler, gp, flags;
  int32_t format, unwind_info_size;
  void *unwind_info;
  char unused;
};

struct unw_save_loc {
  int32_t type;
  uint64_t address;
  char unused;
};

struct unw_cursor;
struct unw_addr_space;

extern struct unw_addr_space *_ULx86_64_local_addr_space;

int _ULx86_64_init_local(struct unw_cursor *cursor, ucontext_t *context);
int _ULx86_64_init_local2(struct unw_cursor *cursor, ucontext_t *context, int flags);
int _ULx86_64_step(struct unw_cursor *cursor);
int _ULx86_64_is_signal_frame(struct unw_cursor *cursor);
int _ULx86_64_resume(struct unw_cursor *cursor);
int _Ux86_64_setcontext(const ucontext_t *context);

int _ULx86_64_get_reg(struct unw_cursor *cursor, int number, uint64_t *value);
int _ULx86_64_set_reg(struct unw_cursor *cursor, int number, uint64_t value);
int _ULx86_64_get_save_loc(struct unw_cursor *cursor, int number, struct unw_save_loc *location);
int _ULx86_64_get_fpreg(struct unw_cursor *cursor, int number, long double *value);
int _ULx86_64_set_fpreg(struct unw_cursor *cursor, int number, long double value);
int _Ux86_64_is_fpreg(int number);

int _ULx86_64_get_proc_info(struct unw_cursor *cursor, struct unw_proc_info *info);
int _ULx86_64_get_proc_info_by_ip(struct unw_addr_space *space, uint64_t ip,
                                  struct unw_proc_info *info, void *argument);
int _ULx86_64_get_proc_name(struct unw_cursor *cursor, char *name, size_t size, uint64_t *offset);
int _ULx86_64_get_proc_name_by_ip(struct unw_addr_space *space, uint64_t ip, char *name,
                                  size_t size, uint64_t *offset, void *argument);

void _Ux86_64_flush_cache(struct unw_addr_space *space, uint64_t low, uint64_t high);
int _ULx86_64_set_caching_policy(struct unw_addr_space *space, int policy);
int _ULx86_64_set_cache_size(struct unw_addr_space *space, size_t size, int flags);

const char *_Ux86_64_regname(int number);
const char *_Ux86_64_strerror(int error);
