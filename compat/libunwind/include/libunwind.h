/* The local interface of nongnu libunwind 1.8, which uncoil implements. A program unwinds only its
   own process, whether or not it defines UNW_LOCAL_ONLY. Unless a comment says otherwise, a function
   is safe in a signal handler, and returns 0 or an unw_error_t negated. */
#ifndef UNCOIL_LIBUNWIND_H
#define UNCOIL_LIBUNWIND_H

#include <inttypes.h>
#include <stddef.h>

#pragma GCC visibility push(default)

#ifndef UNCOIL_LIBUNWIND_CPU_H
#include "libunwind-cpu.h"
#endif

#define UNW_VERSION_MAJOR 1
#define UNW_VERSION_MINOR 8
#define UNW_VERSION_EXTRA 3
#define UNW_VERSION_CODE(major, minor) ((major) << 16 | (minor))
#define UNW_VERSION UNW_VERSION_CODE(UNW_VERSION_MAJOR, UNW_VERSION_MINOR)

#define unw_apply_reg_state UNW_OBJ(apply_reg_state)
#define unw_get_elf_filename UNW_OBJ(get_elf_filename)
#define unw_get_elf_filename_by_ip UNW_OBJ(get_elf_filename_by_ip)
#define unw_get_fpreg UNW_OBJ(get_fpreg)
#define unw_get_proc_info UNW_OBJ(get_proc_info)
#define unw_get_proc_info_by_ip UNW_OBJ(get_proc_info_by_ip)
#define unw_get_proc_info_in_range UNW_OBJ(get_proc_info_in_range)
#define unw_get_proc_name UNW_OBJ(get_proc_name)
#define unw_get_proc_name_by_ip UNW_OBJ(get_proc_name_by_ip)
#define unw_get_reg UNW_OBJ(get_reg)
#define unw_get_save_loc UNW_OBJ(get_save_loc)
#define unw_init_local UNW_OBJ(init_local)
#define unw_init_local2 UNW_OBJ(init_local2)
#define unw_is_plt_entry UNW_OBJ(is_plt_entry)
#define unw_is_signal_frame UNW_OBJ(is_signal_frame)
#define unw_local_addr_space UNW_OBJ(local_addr_space)
#define unw_reg_states_iterate UNW_OBJ(reg_states_iterate)
#define unw_resume UNW_OBJ(resume)
#define unw_set_cache_size UNW_OBJ(set_cache_size)
#define unw_set_caching_policy UNW_OBJ(set_caching_policy)
#define unw_set_fpreg UNW_OBJ(set_fpreg)
#define unw_set_iterate_phdr_function UNW_OBJ(set_iterate_phdr_function)
#define unw_set_reg UNW_OBJ(set_reg)
#define unw_step UNW_OBJ(step)
#define unw_flush_cache UNW_ARCH_OBJ(flush_cache)
#define unw_get_accessors UNW_ARCH_OBJ(get_accessors)
#define unw_is_fpreg UNW_ARCH_OBJ(is_fpreg)
#define unw_regname UNW_ARCH_OBJ(regname)
#define unw_strerror UNW_ARCH_OBJ(strerror)

#ifdef __cplusplus
extern "C" {
#endif

typedef uint64_t unw_word_t;
typedef int64_t unw_sword_t;
typedef int unw_regnum_t;
#define UNW_WORD_MAX UINT64_MAX

typedef enum {
  UNW_ESUCCESS,
  UNW_EUNSPEC,
  UNW_ENOMEM, /* A name did not fit its buffer. */
  UNW_EBADREG,
  UNW_EREADONLYREG,
  UNW_ESTOPUNWIND,
  UNW_EINVALIDIP,
  UNW_EBADFRAME,
  UNW_EINVAL,
  UNW_EBADVERSION,
  UNW_ENOINFO
} unw_error_t;

const char *unw_strerror(int error);

/* ---- Walking */

/* A position in a stack. It may be copied. */
typedef struct unw_cursor {
  unw_word_t opaque[UNW_TDEP_CURSOR_LEN];
} unw_cursor_t;

typedef enum { UNW_INIT_SIGNAL_FRAME = 1 } unw_init_local2_flags_t;

/* Starts at a context from unw_getcontext or a signal handler, which must outlive the cursor. */
int unw_init_local(unw_cursor_t *cursor, unw_context_t *context);
int unw_init_local2(unw_cursor_t *cursor, unw_context_t *context, int flags);

/* Moves to the caller and returns 1, or returns 0 if there is none. */
int unw_step(unw_cursor_t *cursor);

/* Goes on running in the cursor's frame. Returns only if it cannot. */
int unw_resume(unw_cursor_t *cursor);

/* Each returns 1 or 0: whether a signal interrupted the frame, and whether it is in a linker's stub
   for a function that is bound on first use. */
int unw_is_signal_frame(unw_cursor_t *cursor);
int unw_is_plt_entry(unw_cursor_t *cursor);

/* Each stores at most `capacity` addresses, innermost first, and returns how many. A null context
   stands for the caller's. */
int unw_backtrace(void **addresses, int capacity);
int unw_backtrace2(void **addresses, int capacity, unw_context_t *context, int flags);

/* Calls `callback` for each stretch of the frame's function that is unwound in one way, until it
   returns less than 0. A copy of `state` is good for as long as the function stays loaded. */
typedef int (*unw_reg_states_callback)(void *token, void *state, size_t state_size,
                                       unw_word_t start_ip, unw_word_t end_ip);
int unw_reg_states_iterate(unw_cursor_t *cursor, unw_reg_states_callback callback, void *token);

/* As unw_step, as if the frame were in the stretch of code that `state` is for. */
int unw_apply_reg_state(unw_cursor_t *cursor, void *state);

/* ---- Registers */

typedef enum {
  UNW_REG_IP = UNW_TDEP_IP,
  UNW_REG_SP = UNW_TDEP_SP,
  UNW_REG_EH = UNW_TDEP_EH,
  UNW_REG_LAST = UNW_TDEP_LAST_REG
} unw_frame_regnum_t;

typedef enum unw_save_loc_type { UNW_SLT_NONE, UNW_SLT_MEMORY, UNW_SLT_REG } unw_save_loc_type_t;

typedef struct unw_save_loc {
  unw_save_loc_type_t type;
  union {
    unw_word_t addr;
    unw_regnum_t regnum;
  } u;
  uint8_t extra;
} unw_save_loc_t;

/* Setting a register also writes to the place where it is saved. */
int unw_get_reg(unw_cursor_t *cursor, unw_regnum_t number, unw_word_t *value);
int unw_set_reg(unw_cursor_t *cursor, unw_regnum_t number, unw_word_t value);
int unw_get_fpreg(unw_cursor_t *cursor, unw_regnum_t number, unw_fpreg_t *value);
int unw_set_fpreg(unw_cursor_t *cursor, unw_regnum_t number, unw_fpreg_t value);
int unw_get_save_loc(unw_cursor_t *cursor, unw_regnum_t number, unw_save_loc_t *location);

/* 1 for a floating-point register, and 0 for any other number. */
int unw_is_fpreg(unw_regnum_t number);
const char *unw_regname(unw_regnum_t number);

/* ---- Functions and files. Each `space` is unw_local_addr_space, and each `unused` is ignored. */

typedef struct unw_addr_space *unw_addr_space_t;
extern unw_addr_space_t unw_local_addr_space;

typedef struct unw_proc_info {
  unw_word_t start_ip, end_ip;
  unw_word_t lsda, handler; /* The language's data and its personality routine, or 0. */
  unw_word_t gp, flags;
  int format, unwind_info_size;
  void *unwind_info;
  uint8_t extra;
} unw_proc_info_t;

int unw_get_proc_info(unw_cursor_t *cursor, unw_proc_info_t *info);
int unw_get_proc_info_by_ip(unw_addr_space_t space, unw_word_t ip, unw_proc_info_t *info,
                            void *unused);

/* Looks only in one .eh_frame_hdr, which describes the code from `start_ip` up to `end_ip`. */
int unw_get_proc_info_in_range(unw_word_t start_ip, unw_word_t end_ip, unw_word_t eh_frame_hdr,
                               unw_word_t eh_frame_hdr_size, unw_word_t arm_exidx,
                               unw_word_t arm_exidx_size, unw_addr_space_t space, unw_word_t ip,
                               unw_proc_info_t *info, int need_unwind_info, void *unused);

/* The function's symbol, and the distance from its start unless `offset` is null. */
int unw_get_proc_name(unw_cursor_t *cursor, char *name, size_t capacity, unw_word_t *offset);
int unw_get_proc_name_by_ip(unw_addr_space_t space, unw_word_t ip, char *name, size_t capacity,
                            unw_word_t *offset, void *unused);

/* The path of the program or library, and the code's place in that file. */
int unw_get_elf_filename(unw_cursor_t *cursor, char *path, size_t capacity, unw_word_t *offset);
int unw_get_elf_filename_by_ip(unw_addr_space_t space, unw_word_t ip, char *path, size_t capacity,
                               unw_word_t *offset, void *unused);

/* ---- The address space */

typedef enum { UNW_CACHE_NONE, UNW_CACHE_GLOBAL, UNW_CACHE_PER_THREAD } unw_caching_policy_t;

/* Call it after changing the tables of a loaded file, for the code from `low` up to `high`. Both may
   be 0, for all code. */
void unw_flush_cache(unw_addr_space_t space, unw_word_t low, unw_word_t high);
int unw_set_caching_policy(unw_addr_space_t space, unw_caching_policy_t policy);
int unw_set_cache_size(unw_addr_space_t space, size_t size, int flags);

/* For a program with a loader of its own: a function like dl_iterate_phdr, which cursors ask about
   code that the C library does not know. Null takes it back. */
struct dl_phdr_info;
typedef int (*unw_iterate_phdr_callback_t)(struct dl_phdr_info *info, size_t size, void *data);
typedef int (*unw_iterate_phdr_func_t)(unw_iterate_phdr_callback_t callback, void *data);
void unw_set_iterate_phdr_function(unw_addr_space_t space, unw_iterate_phdr_func_t function);

/* The same operations as a table, for calling. Replacing one changes nothing in a walk. The last
   argument of the two that take a register is an unw_cursor_t. */
typedef struct unw_accessors {
  int (*find_proc_info)(unw_addr_space_t, unw_word_t ip, unw_proc_info_t *, int need_info, void *);
  void (*put_unwind_info)(unw_addr_space_t, unw_proc_info_t *, void *);
  int (*get_dyn_info_list_addr)(unw_addr_space_t, unw_word_t *address, void *);
  int (*access_mem)(unw_addr_space_t, unw_word_t address, unw_word_t *value, int write, void *);
  int (*access_reg)(unw_addr_space_t, unw_regnum_t, unw_word_t *value, int write, void *);
  int (*access_fpreg)(unw_addr_space_t, unw_regnum_t, unw_fpreg_t *value, int write, void *);
  int (*resume)(unw_addr_space_t, unw_cursor_t *, void *);
  int (*get_proc_name)(unw_addr_space_t, unw_word_t ip, char *, size_t, unw_word_t *offset, void *);
  int (*get_elf_filename)(unw_addr_space_t, unw_word_t ip, char *, size_t, unw_word_t *, void *);
  int (*get_proc_ip_range)(unw_addr_space_t, unw_word_t ip, unw_word_t *, unw_word_t *, void *);
  unw_word_t (*ptrauth_insn_mask)(unw_addr_space_t, void *); /* Null. */
} unw_accessors_t;

unw_accessors_t *unw_get_accessors(unw_addr_space_t space);

#include "libunwind-dynamic.h"

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop
#endif
