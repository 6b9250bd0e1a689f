/* The Unwind Library Interface of the x86-64 processor ABI (psABI, section 6.2), with the GNU
   extensions. A landing pad is the code that an exception enters in a function: a handler, or a
   cleanup such as a destructor's call. A context stands for one frame.

   It may be included before or after a compiler's own <unwind.h>: whichever comes first declares
   the interface, and the types agree. Every function is signal-safe, as far as the callbacks and
   landing pads that it runs are. None allocates, or from glibc 2.35 on takes a lock. */
#ifndef UNCOIL_UNWIND_H
#define UNCOIL_UNWIND_H

#include <stdint.h>

/* Source written for libgcc keeps its meaning when compiled with -DUNCOIL_GCC_CFA. */
#ifdef UNCOIL_GCC_CFA
#include "uncoil.h"
#endif

/* The guards of GCC's, Clang's and LLVM libunwind's headers. */
#if !defined(_UNWIND_H) && !defined(__CLANG_UNWIND_H) && !defined(__UNWIND_H__)
#define _UNWIND_H
#define __CLANG_UNWIND_H
#define __UNWIND_H__

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef uintptr_t _Unwind_Word;
typedef intptr_t _Unwind_Sword;
typedef uintptr_t _Unwind_Ptr;
typedef uintptr_t _Unwind_Internal_Ptr;
typedef uint64_t _Unwind_Exception_Class;
typedef uintptr_t _uleb128_t;
typedef intptr_t _sleb128_t;

typedef enum {
  _URC_NO_REASON = 0,
  _URC_FOREIGN_EXCEPTION_CAUGHT = 1,
  _URC_FATAL_PHASE2_ERROR = 2,
  _URC_FATAL_PHASE1_ERROR = 3,
  _URC_NORMAL_STOP = 4,
  _URC_END_OF_STACK = 5,
  _URC_HANDLER_FOUND = 6,
  _URC_INSTALL_CONTEXT = 7,
  _URC_CONTINUE_UNWIND = 8
} _Unwind_Reason_Code;

typedef int _Unwind_Action;
#define _UA_SEARCH_PHASE 1
#define _UA_CLEANUP_PHASE 2
#define _UA_HANDLER_FRAME 4
#define _UA_FORCE_UNWIND 8
#define _UA_END_OF_STACK 16

struct _Unwind_Context;
struct _Unwind_Exception;

typedef void (*_Unwind_Exception_Cleanup_Fn)(_Unwind_Reason_Code reason,
                                             struct _Unwind_Exception *exception);

/* Aligned as in the compilers' headers, so that structures around it keep their layout. uncoil
   itself needs only the psABI's 8 bytes. */
struct _Unwind_Exception {
  _Unwind_Exception_Class exception_class;
  _Unwind_Exception_Cleanup_Fn exception_cleanup;
  _Unwind_Word private_1;
  _Unwind_Word private_2;
} __attribute__((__aligned__(16)));

typedef _Unwind_Reason_Code (*_Unwind_Personality_Fn)(int version, _Unwind_Action actions,
                                                      _Unwind_Exception_Class exception_class,
                                                      struct _Unwind_Exception *exception,
                                                      struct _Unwind_Context *context);
typedef _Unwind_Reason_Code (*_Unwind_Stop_Fn)(int version, _Unwind_Action actions,
                                               _Unwind_Exception_Class exception_class,
                                               struct _Unwind_Exception *exception,
                                               struct _Unwind_Context *context, void *argument);
typedef _Unwind_Reason_Code (*_Unwind_Trace_Fn)(struct _Unwind_Context *context, void *argument);

/* Finds a handler, then runs cleanups up to it and enters it. Returns only on failure:
   _URC_END_OF_STACK or _URC_FATAL_PHASE1_ERROR with the stack untouched, or _URC_FATAL_PHASE2_ERROR. */
_Unwind_Reason_Code _Unwind_RaiseException(struct _Unwind_Exception *exception);

/* Runs cleanups, asking `stop` before each frame. After the last, `stop` gets _UA_END_OF_STACK and
   a null stack pointer. Returns _URC_END_OF_STACK if it then answers _URC_NO_REASON, and
   _URC_FATAL_PHASE2_ERROR on any other answer or failure. */
_Unwind_Reason_Code _Unwind_ForcedUnwind(struct _Unwind_Exception *exception, _Unwind_Stop_Fn stop,
                                         void *argument);

/* Goes on unwinding at the end of a cleanup. It has nowhere to return to, so on failure it prints
   the cause and aborts. */
void _Unwind_Resume(struct _Unwind_Exception *exception);

/* Goes on with a forced unwind, or raises any other exception anew. Fails as those do. */
_Unwind_Reason_Code _Unwind_Resume_or_Rethrow(struct _Unwind_Exception *exception);

/* Calls the exception's cleanup function, if it has one. */
void _Unwind_DeleteException(struct _Unwind_Exception *exception);

/* Calls `trace` for each frame, and after the outermost once more with an IP of 0. Returns
   _URC_END_OF_STACK, or _URC_FATAL_PHASE1_ERROR if `trace` stops it or a table is bad. */
_Unwind_Reason_Code _Unwind_Backtrace(_Unwind_Trace_Fn trace, void *argument);

/* The accessors below cannot fail. A register is a DWARF number; one that is unknown reads as 0. */
_Unwind_Word _Unwind_GetGR(struct _Unwind_Context *context, int column);

/* On x86-64, a landing pad receives rax, rdx, rcx, rsi, rdi and the callee-saved registers. */
void _Unwind_SetGR(struct _Unwind_Context *context, int column, _Unwind_Word value);

/* The return address, or the interrupted instruction, in which case `*is_interrupted` is 1. */
_Unwind_Ptr _Unwind_GetIP(struct _Unwind_Context *context);
_Unwind_Ptr _Unwind_GetIPInfo(struct _Unwind_Context *context, int *is_interrupted);

/* Sets where _URC_INSTALL_CONTEXT goes. */
void _Unwind_SetIP(struct _Unwind_Context *context, _Unwind_Ptr address);

/* Linked with -luncoil: %rsp in the frame's caller, at its call. See compat/README.md. */
#ifndef UNCOIL_GCC_CFA
_Unwind_Word _Unwind_GetCFA(struct _Unwind_Context *context);
#endif

/* The function's table of landing pads, the start of its code, and the bases that its unwind table
   was registered with. */
void *_Unwind_GetLanguageSpecificData(struct _Unwind_Context *context);
_Unwind_Ptr _Unwind_GetRegionStart(struct _Unwind_Context *context);
_Unwind_Ptr _Unwind_GetDataRelBase(struct _Unwind_Context *context);
_Unwind_Ptr _Unwind_GetTextRelBase(struct _Unwind_Context *context);

/* The start of the function that a return address belongs to, or null. */
void *_Unwind_FindEnclosingFunction(void *return_address);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
#endif
