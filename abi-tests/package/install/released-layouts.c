// A program built against release 0.1 has these numbers, layouts and signatures compiled into it, so
// today's headers must still agree. A structure without a SIZE may grow at its end.
//
// RUN: %cc -fsyntax-only %include -I%root %s

#include <uncoil.h>
#include <uncoil/inspect.h>
#include <uncoil/jit.h>

#include "unwind/core/modules/uncoil_note.h"

#define VALUE(name, value) _Static_assert((name) == (value), #name)
#define SIZE(type, size) _Static_assert(sizeof(type) == (size), #type)
#define FIELD(type, name, offset, size)                                                            \
  _Static_assert(                                                                                  \
      offsetof(type, name) == (offset) && sizeof(__typeof__(((type *)0)->name)) == (size), #name)
#define SIGNATURE(result, name, ...)                                                               \
  _Static_assert(__builtin_types_compatible_p(__typeof__(name), result(__VA_ARGS__)), #name)

VALUE(NOTE_ANCHOR, 2);
VALUE(UNCOIL_CFA_DEFAULT, 0);
VALUE(UNCOIL_CFA_PSABI, 1);
VALUE(UNCOIL_CFA_GCC, 2);
VALUE(UNCOIL_COUNT_THROWS, 0);
VALUE(UNCOIL_COUNT_FRAMES, 1);
VALUE(UNCOIL_COUNT_CACHE_MISSES, 2);
VALUE(UNCOIL_OK, 0);
VALUE(UNCOIL_END_OF_STACK, 1);
VALUE(UNCOIL_NO_TABLE, 2);
VALUE(UNCOIL_NO_RULES, 3);
VALUE(UNCOIL_BAD_TABLE, 4);
VALUE(UNCOIL_BAD_EXPRESSION, 5);
VALUE(UNCOIL_BAD_LSDA, 6);
VALUE(UNCOIL_BAD_ADDRESS, 7);
VALUE(UNCOIL_UNREADABLE_MEMORY, 8);
VALUE(UNCOIL_REGISTER_LOST, 9);
VALUE(UNCOIL_NO_PROGRESS, 10);
VALUE(UNCOIL_PROVIDER_FAILED, 11);
VALUE(UNCOIL_INVALID_ARGUMENT, 12);
VALUE(UNCOIL_NO_MEMORY, 13);
VALUE(UNCOIL_OVERLAP, 14);
VALUE(UNCOIL_OFFSET_OUT_OF_ORDER, 15);
VALUE(UNCOIL_OFFSET_OUT_OF_RANGE, 16);
VALUE(UNCOIL_UNKNOWN_REGISTER, 17);
VALUE(UNCOIL_BAD_FRAME_SHAPE, 18);
VALUE(UNCOIL_NOT_REGISTERED, 19);
VALUE(UNCOIL_RAX, 0);
VALUE(UNCOIL_RDX, 1);
VALUE(UNCOIL_RCX, 2);
VALUE(UNCOIL_RBX, 3);
VALUE(UNCOIL_RSI, 4);
VALUE(UNCOIL_RDI, 5);
VALUE(UNCOIL_RBP, 6);
VALUE(UNCOIL_RSP, 7);
VALUE(UNCOIL_R8, 8);
VALUE(UNCOIL_R9, 9);
VALUE(UNCOIL_R10, 10);
VALUE(UNCOIL_R11, 11);
VALUE(UNCOIL_R12, 12);
VALUE(UNCOIL_R13, 13);
VALUE(UNCOIL_R14, 14);
VALUE(UNCOIL_R15, 15);
VALUE(UNCOIL_RIP, 16);
VALUE(UNCOIL_REGISTER_COUNT, 17);
VALUE(UNCOIL_FOUND_AT_START, 0);
VALUE(UNCOIL_FOUND_BY_TABLE, 1);
VALUE(UNCOIL_FOUND_BY_SIGNAL_CONTEXT, 2);
VALUE(UNCOIL_FOUND_BY_PROVIDER, 3);
VALUE(UNCOIL_FOUND_BY_FRAME_POINTER, 4);
VALUE(UNCOIL_FOUND_BY_STACK_TOP, 5);
VALUE(UNCOIL_PAD_CLEANUP, 1);
VALUE(UNCOIL_PAD_CATCH, 2);
VALUE(UNCOIL_PAD_CATCH_OR_CLEANUP, 3);

SIZE(uncoil_registers, 144);
FIELD(uncoil_registers, value, 0, 136);
FIELD(uncoil_registers, known, 136, 4);
FIELD(uncoil_registers, interrupted, 140, 4);

SIZE(uncoil_fde_location, 48);
FIELD(uncoil_fde_location, section, 0, 8);
FIELD(uncoil_fde_location, section_size, 8, 8);
FIELD(uncoil_fde_location, fde_offset, 16, 8);
FIELD(uncoil_fde_location, section_address, 24, 8);
FIELD(uncoil_fde_location, load_bias, 32, 8);
FIELD(uncoil_fde_location, is_debug_frame, 40, 1);

FIELD(uncoil_target, size, 0, 8);
FIELD(uncoil_target, data, 8, 8);
FIELD(uncoil_target, read, 16, 8);
FIELD(uncoil_target, find_fde, 24, 8);

SIZE(uncoil_cursor, 512);
FIELD(uncoil_cursor, opaque, 0, 512);

FIELD(uncoil_provider_frame, registers, 0, 8);
FIELD(uncoil_provider_frame, read, 8, 8);
FIELD(uncoil_provider_frame, memory, 16, 8);

FIELD(uncoil_provider, size, 0, 8);
FIELD(uncoil_provider, data, 8, 8);
FIELD(uncoil_provider, step, 16, 8);
FIELD(uncoil_provider, name, 24, 8);

FIELD(uncoil_process_options, size, 0, 8);
FIELD(uncoil_process_options, debug_directories, 8, 8);
FIELD(uncoil_process_options, executable, 16, 8);
FIELD(uncoil_process_options, sysroot, 24, 8);

SIZE(uncoil_error, 512);
FIELD(uncoil_error, number, 0, 4);
FIELD(uncoil_error, message, 4, 508);

FIELD(uncoil_module, path, 0, 8);
FIELD(uncoil_module, build_id, 8, 8);
FIELD(uncoil_module, start, 16, 8);
FIELD(uncoil_module, end, 24, 8);
FIELD(uncoil_module, load_bias, 32, 8);
FIELD(uncoil_module, is_deleted, 40, 1);

FIELD(uncoil_location, address, 0, 8);
FIELD(uncoil_location, module, 8, 8);
FIELD(uncoil_location, section, 16, 8);
FIELD(uncoil_location, function, 24, 8);
FIELD(uncoil_location, offset, 32, 8);
FIELD(uncoil_location, is_registered, 40, 1);

FIELD(uncoil_thread, id, 0, 4);
FIELD(uncoil_thread, signal, 4, 4);
FIELD(uncoil_thread, name, 8, 8);
FIELD(uncoil_thread, problem, 16, 8);
FIELD(uncoil_thread, has_exited, 24, 1);
FIELD(uncoil_thread, registers, 32, 144);

FIELD(struct anchor, library, 0, 8);
FIELD(struct anchor, luajit_personality, 8, 8);
FIELD(struct anchor, cxx_personality, 16, 8);
FIELD(struct anchor, cxx_personality_sibling, 24, 8);
FIELD(struct anchor, cxx_personality_wrapper, 32, 8);

SIGNATURE(bool, uncoil_is_active, void);
SIGNATURE(uintptr_t, uncoil_cfa_psabi, struct _Unwind_Context *);
SIGNATURE(uintptr_t, uncoil_cfa_gcc, struct _Unwind_Context *);
SIGNATURE(uncoil_status, uncoil_set_cfa_convention, uncoil_callback, uncoil_cfa_convention);
SIGNATURE(uint64_t, uncoil_count, uncoil_counter);
SIGNATURE(const char *, uncoil_status_text, uncoil_status);
SIGNATURE(int, uncoil_backtrace, void **, int);
SIGNATURE(int, uncoil_backtrace_from, const void *, void **, int);
SIGNATURE(uncoil_status, uncoil_cursor_init, uncoil_cursor *);
SIGNATURE(uncoil_status, uncoil_cursor_init_signal, uncoil_cursor *, const void *);
SIGNATURE(uncoil_status, uncoil_cursor_init_target, uncoil_cursor *, const uncoil_registers *,
          const uncoil_target *);
SIGNATURE(uncoil_status, uncoil_cursor_step, uncoil_cursor *);
SIGNATURE(uint64_t, uncoil_cursor_address, const uncoil_cursor *);
SIGNATURE(uint64_t, uncoil_cursor_sp, const uncoil_cursor *);
SIGNATURE(uint64_t, uncoil_cursor_cfa, const uncoil_cursor *);
SIGNATURE(const uncoil_registers *, uncoil_cursor_registers, const uncoil_cursor *);
SIGNATURE(uncoil_found_by, uncoil_cursor_found_by, const uncoil_cursor *);
SIGNATURE(uncoil_jit_builder *, uncoil_jit_begin, const char *);
SIGNATURE(uncoil_status, uncoil_jit_commit, uncoil_jit_builder *, const void *, size_t);
SIGNATURE(void, uncoil_jit_discard, uncoil_jit_builder *);
SIGNATURE(uncoil_status, uncoil_jit_remove, const void *);
SIGNATURE(void, uncoil_jit_push, uncoil_jit_builder *, size_t, uncoil_register);
SIGNATURE(void, uncoil_jit_pop, uncoil_jit_builder *, size_t, uncoil_register);
SIGNATURE(void, uncoil_jit_allocate, uncoil_jit_builder *, size_t, int32_t);
SIGNATURE(void, uncoil_jit_set_frame_register, uncoil_jit_builder *, size_t, uncoil_register,
          int32_t);
SIGNATURE(void, uncoil_jit_reset_stack, uncoil_jit_builder *, size_t, int32_t);
SIGNATURE(void, uncoil_jit_save, uncoil_jit_builder *, size_t, uncoil_register, int32_t);
SIGNATURE(void, uncoil_jit_restore, uncoil_jit_builder *, size_t, uncoil_register);
SIGNATURE(void, uncoil_jit_set_cfa, uncoil_jit_builder *, size_t, uncoil_register, int32_t);
SIGNATURE(void, uncoil_jit_set_cfa_indirect, uncoil_jit_builder *, size_t, uncoil_register, int32_t,
          int32_t);
SIGNATURE(void, uncoil_jit_set_cfa_expression, uncoil_jit_builder *, size_t, const void *, size_t);
SIGNATURE(void, uncoil_jit_begin_epilogue, uncoil_jit_builder *);
SIGNATURE(void, uncoil_jit_end_epilogue, uncoil_jit_builder *, size_t);
SIGNATURE(void, uncoil_jit_line, uncoil_jit_builder *, size_t, const char *, uint32_t);
SIGNATURE(void, uncoil_jit_landing_pad, uncoil_jit_builder *, size_t, size_t, size_t,
          uncoil_pad_kind);
SIGNATURE(void, uncoil_jit_set_catch_filter, uncoil_jit_builder *, uncoil_catch_filter);
SIGNATURE(void, uncoil_jit_set_personality, uncoil_jit_builder *, uncoil_callback, const void *);
SIGNATURE(uncoil_status, uncoil_jit_add_provider, const void *, size_t, const char *,
          const uncoil_provider *);
SIGNATURE(uncoil_status, uncoil_jit_remove_provider, const void *);
SIGNATURE(uncoil_status, uncoil_jit_name, const void *, char *, size_t, const void **);
SIGNATURE(uncoil_status, uncoil_jit_frame_name, const uncoil_registers *, char *, size_t);
SIGNATURE(uncoil_status, uncoil_jit_enable_gdb, size_t);
SIGNATURE(uncoil_status, uncoil_jit_flush_gdb, void);
SIGNATURE(uncoil_process *, uncoil_process_open_self, const uncoil_process_options *,
          uncoil_error *);
SIGNATURE(uncoil_process *, uncoil_process_open, int, const uncoil_process_options *,
          uncoil_error *);
SIGNATURE(uncoil_process *, uncoil_process_open_core, const char *, const uncoil_process_options *,
          uncoil_error *);
SIGNATURE(void, uncoil_process_close, uncoil_process *);
SIGNATURE(bool, uncoil_process_refresh, uncoil_process *, uncoil_error *);
SIGNATURE(void, uncoil_process_load, uncoil_process *);
SIGNATURE(const char *, uncoil_process_problems, uncoil_process *);
SIGNATURE(const uncoil_module *, uncoil_process_module, const uncoil_process *, size_t);
SIGNATURE(const uncoil_location *, uncoil_process_locate, uncoil_process *, uint64_t, bool);
SIGNATURE(size_t, uncoil_format_location, const uncoil_location *, char *, size_t);
SIGNATURE(char *, uncoil_demangle, const char *);
SIGNATURE(const uncoil_target *, uncoil_process_target, uncoil_process *);
SIGNATURE(bool, uncoil_process_stop, uncoil_process *, uncoil_error *);
SIGNATURE(void, uncoil_process_resume, uncoil_process *);
SIGNATURE(const uncoil_thread *, uncoil_process_thread, const uncoil_process *, size_t);
