// The interface under test, declared from the psABI and the LSB. An unwinder's own <unwind.h> is
// not used: it could hide a wrong constant, and GCC's aligns the exception more than the psABI does.
#ifndef CONFORMANCE_ABI_H
#define CONFORMANCE_ABI_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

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
enum {
  _UA_SEARCH_PHASE = 1,
  _UA_CLEANUP_PHASE = 2,
  _UA_HANDLER_FRAME = 4,
  _UA_FORCE_UNWIND = 8,
  _UA_END_OF_STACK = 16 // A GNU extension.
};

// DWARF's register numbers.
enum {
  RAX,
  RDX,
  RCX,
  RBX,
  RSI,
  RDI,
  RBP,
  RSP,
  R8,
  R9,
  R10,
  R11,
  R12,
  R13,
  R14,
  R15,
  RETURN_ADDRESS
};

struct _Unwind_Context;
struct _Unwind_Exception {
  uint64_t exception_class;
  void (*exception_cleanup)(_Unwind_Reason_Code reason, struct _Unwind_Exception *object);
  uint64_t private_1, private_2;
};

typedef _Unwind_Reason_Code (*_Unwind_Stop_Fn)(int version, _Unwind_Action actions,
                                               uint64_t exception_class,
                                               struct _Unwind_Exception *object,
                                               struct _Unwind_Context *context, void *parameter);

// psABI 6.2.
_Unwind_Reason_Code _Unwind_RaiseException(struct _Unwind_Exception *object);
_Unwind_Reason_Code _Unwind_ForcedUnwind(struct _Unwind_Exception *object, _Unwind_Stop_Fn stop,
                                         void *parameter);
void _Unwind_Resume(struct _Unwind_Exception *object);
void _Unwind_DeleteException(struct _Unwind_Exception *object);
uint64_t _Unwind_GetGR(struct _Unwind_Context *context, int index);
void _Unwind_SetGR(struct _Unwind_Context *context, int index, uint64_t value);
uint64_t _Unwind_GetIP(struct _Unwind_Context *context);
uint64_t _Unwind_GetIPInfo(struct _Unwind_Context *context, int *is_exact);
void _Unwind_SetIP(struct _Unwind_Context *context, uint64_t address);
uint64_t _Unwind_GetLanguageSpecificData(struct _Unwind_Context *context);
uint64_t _Unwind_GetRegionStart(struct _Unwind_Context *context);
uint64_t _Unwind_GetCFA(struct _Unwind_Context *context);

// The LSB's and GNU's additions.
struct dwarf_eh_bases {
  void *text, *data, *function;
};
typedef _Unwind_Reason_Code (*_Unwind_Trace_Fn)(struct _Unwind_Context *context, void *parameter);
_Unwind_Reason_Code _Unwind_Backtrace(_Unwind_Trace_Fn trace, void *parameter);
_Unwind_Reason_Code _Unwind_Resume_or_Rethrow(struct _Unwind_Exception *object);
void *_Unwind_FindEnclosingFunction(void *address);
const void *_Unwind_Find_FDE(void *address, struct dwarf_eh_bases *bases);
uint64_t _Unwind_GetDataRelBase(struct _Unwind_Context *context);
uint64_t _Unwind_GetTextRelBase(struct _Unwind_Context *context);

// Frame registration. `storage` is the caller's; GCC's start-up code gives six words.
struct frame_storage {
  void *words[6];
};
void __register_frame(void *records);
void __register_frame_info(const void *records, struct frame_storage *storage);
void __register_frame_info_bases(const void *records, struct frame_storage *storage, void *text,
                                 void *data);
void __register_frame_table(void *list);
void __register_frame_info_table(void *list, struct frame_storage *storage);
void __register_frame_info_table_bases(void *list, struct frame_storage *storage, void *text,
                                       void *data);
void __deregister_frame(void *records);
void *__deregister_frame_info(const void *records);
void *__deregister_frame_info_bases(const void *records);

#ifdef __cplusplus
}
#endif

#endif
