/* Why a walk up the stack ended, or a call failed. An unwind table holds the rules that lead from a
   frame to its caller's. The numbers never change; later releases may add more. */
#ifndef UNCOIL_STATUS_H
#define UNCOIL_STATUS_H

#ifdef __cplusplus
extern "C" {
#endif

typedef enum uncoil_status {
  UNCOIL_OK = 0,
  UNCOIL_END_OF_STACK = 1,      /* The outermost frame: the only normal end of a walk. */
  UNCOIL_NO_TABLE = 2,          /* No unwind table covers the address. */
  UNCOIL_NO_RULES = 3,          /* Its table does not say where the caller's frame is. */
  UNCOIL_BAD_TABLE = 4,         /* Its table is malformed. */
  UNCOIL_BAD_EXPRESSION = 5,    /* A DWARF expression is malformed or exceeds a limit. */
  UNCOIL_BAD_LSDA = 6,          /* Its list of handlers and cleanups is malformed. */
  UNCOIL_BAD_ADDRESS = 7,       /* A return address points at nothing. */
  UNCOIL_UNREADABLE_MEMORY = 8, /* A rule points at memory that cannot be read. */
  UNCOIL_REGISTER_LOST = 9,     /* A rule needs a register that a callee did not preserve. */
  UNCOIL_NO_PROGRESS = 10,      /* The frames go round in a circle. */
  UNCOIL_PROVIDER_FAILED = 11,  /* A provider (see jit.h) failed, or is in another process. */
  UNCOIL_INVALID_ARGUMENT = 12,
  UNCOIL_NO_MEMORY = 13,
  UNCOIL_OVERLAP = 14,             /* The address range holds registered code already. */
  UNCOIL_OFFSET_OUT_OF_ORDER = 15, /* A code offset is lower than one given before it. */
  UNCOIL_OFFSET_OUT_OF_RANGE = 16, /* A code offset lies outside the function. */
  UNCOIL_UNKNOWN_REGISTER = 17,    /* No such register, or not one for this purpose. */
  UNCOIL_BAD_FRAME_SHAPE = 18,     /* A change that the frame as described cannot make. */
  UNCOIL_NOT_REGISTERED = 19       /* No registered code is at the address. */
} uncoil_status;

/* A phrase for `status`, in static storage. Never null. Signal-safe. */
const char *uncoil_status_text(uncoil_status status);

#ifdef __cplusplus
}
#endif
#endif
