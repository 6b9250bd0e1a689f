/* A thread's registers, as ptrace and core files give them. */
#include <sys/user.h>

#include "unwind/arch/cpu.h"
#include "unwind/arch/tools.h"

bool read_thread_registers(const struct register_sets *sets, uncoil_thread *thread) {
  struct user_regs_struct general;
  struct user_fpsimd_struct vectors;
  uint64_t pointers[2] = {0}; /* Newer kernels add TPIDR2_EL0. */
  if (!sets->read(sets->data, NT_PRSTATUS, &general, sizeof general))
    return false;
  uint64_t *value = thread->registers.value;
  for (uint32_t number = 0; number <= UNCOIL_X30; number++)
    value[number] = general.regs[number];
  value[UNCOIL_SP] = general.sp;
  value[UNCOIL_PC] = general.pc;
  const bool has_vectors = sets->read(sets->data, NT_FPREGSET, &vectors, sizeof vectors);
  for (uint32_t i = 0; i < SAVED_FLOATS; i++)
    value[UNCOIL_D8 + i] = has_vectors ? (uint64_t)vectors.vregs[8 + i] : 0;
  if (!sets->read(sets->data, NT_ARM_TLS, pointers, sizeof pointers))
    sets->read(sets->data, NT_ARM_TLS, pointers, sizeof *pointers);
  thread->thread_pointer = pointers[0];
  return true;
}

/* The result has overwritten the call's first argument, so it cannot be made again. */
bool read_call_failed_by_stop(const struct register_sets *sets, struct failed_call *call) {
  (void)sets, (void)call;
  return false;
}

void restart_failed_call(int thread_id) {
  (void)thread_id;
}
