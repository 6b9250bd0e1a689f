/* The interface of LLVM's libunwind, which uncoil implements. Unless a comment says otherwise, a
   function is safe in a signal handler, and returns UNW_ESUCCESS or one of the errors. */
#ifndef __LIBUNWIND__
#define __LIBUNWIND__

#include <stddef.h>
#include <stdint.h>

#ifndef UNCOIL_LLVM_LIBUNWIND_CONFIG_H
#include "__libunwind_config.h"
#endif

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

enum {
  UNW_ESUCCESS = 0,
  UNW_EUNSPEC = -6540,
  UNW_ENOMEM = -6541,
  UNW_EBADREG = -6542,
  UNW_EREADONLYREG = -6543,
  UNW_ESTOPUNWIND = -6544,
  UNW_EINVALIDIP = -6545,
  UNW_EBADFRAME = -6546,
  UNW_EINVAL = -6547,
  UNW_EBADVERSION = -6548,
  UNW_ENOINFO = -6549,
  UNW_ECROSSRASIGNING = -6550
};

/* Other registers have their DWARF numbers. */
enum { UNW_REG_IP = -1, UNW_REG_SP = -2 };

typedef int unw_regnum_t;
typedef uintptr_t unw_word_t;
typedef double unw_fpreg_t;

typedef struct unw_context_t {
  uint64_t data[_LIBUNWIND_CONTEXT_SIZE];
} unw_context_t;

/* A position in a stack. It may be copied. */
typedef struct unw_cursor_t {
  uint64_t data[_LIBUNWIND_CURSOR_SIZE];
} unw_cursor_t;

typedef struct unw_proc_info_t {
  unw_word_t start_ip, end_ip;
  unw_word_t lsda, handler; /* The language's data and its personality routine, or 0. */
  unw_word_t gp;            /* The bytes of arguments that the frame has pushed for its call. */
  unw_word_t flags;
  uint32_t format;
  uint32_t unwind_info_size;
  unw_word_t unwind_info; /* The address of the FDE. */
  unw_word_t extra;       /* Where the program or library is loaded, or 0. */
} unw_proc_info_t;

/* No function takes it. It is there for source that is shared with nongnu libunwind. */
typedef struct unw_addr_space *unw_addr_space_t;
extern unw_addr_space_t unw_local_addr_space;

/* Saves the caller's registers. */
int unw_getcontext(unw_context_t *context);
int unw_init_local(unw_cursor_t *cursor, unw_context_t *context);

/* Moves to the caller and returns 1. Returns 0 if there is none, or if it has no unwind table. */
int unw_step(unw_cursor_t *cursor);

/* Goes on running in the cursor's frame. Returns only if it cannot. */
int unw_resume(unw_cursor_t *cursor);

/* Setting a register changes the cursor alone. Setting UNW_REG_IP also pops the frame's pushed
   arguments, as a landing pad expects. */
int unw_get_reg(unw_cursor_t *cursor, unw_regnum_t number, unw_word_t *value);
int unw_set_reg(unw_cursor_t *cursor, unw_regnum_t number, unw_word_t value);
int unw_get_fpreg(unw_cursor_t *cursor, unw_regnum_t number, unw_fpreg_t *value);
int unw_set_fpreg(unw_cursor_t *cursor, unw_regnum_t number, unw_fpreg_t value);
const char *unw_regname(unw_cursor_t *cursor, unw_regnum_t number);

/* Each returns 1 or 0: whether unw_get_fpreg can read the register, and whether a signal
   interrupted the frame. */
int unw_is_fpreg(unw_cursor_t *cursor, unw_regnum_t number);
int unw_is_signal_frame(unw_cursor_t *cursor);

int unw_get_proc_info(unw_cursor_t *cursor, unw_proc_info_t *info);

/* The function's symbol, cut to fit, and the distance from its start. */
int unw_get_proc_name(unw_cursor_t *cursor, char *name, size_t capacity, unw_word_t *offset);

/* Stores at most `capacity` return addresses, innermost first, and returns how many. */
int unw_backtrace(void **addresses, int capacity);

/* Calls `visit` for each FDE that was registered at run time. It holds a lock, so neither a signal
   handler may call it, nor `visit` register or remove anything. */
void unw_iterate_dwarf_unwind_cache(void (*visit)(unw_word_t start_ip, unw_word_t end_ip,
                                                  unw_word_t fde, unw_word_t table));

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
