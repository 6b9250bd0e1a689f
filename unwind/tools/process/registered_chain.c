/* Follows a provider's chain of saved contexts in another process. */
#include "unwind/jit/record.h"
#include "unwind/tools/process/module_object.h"
#include "unwind/tools/process/process_memory.h"
#include "unwind/tools/process/registered.h"

enum { MAX_FRAME_NAME_BYTES = 4096 };

/* The thread whose stack most likely holds the frame: the one stopped nearest below it. */
static uint64_t likeliest_thread(const uncoil_process *process, const uncoil_registers *frame) {
  uint64_t thread = thread_pointer(), nearest = UINT64_MAX;
  for (size_t i = 0; i < process->thread_count; i++) {
    const uint64_t distance =
        frame->value[UNCOIL_SP] - process->threads[i].registers.value[UNCOIL_SP];
    if (distance <= nearest) {
      nearest = distance;
      thread = process->threads[i].thread_pointer;
    }
  }
  return thread;
}

/* The frame's context, or 0. A target is not told whose stack it is on. But a key such as its SP is
   one frame's alone, so any thread's chain may be tried. */
static uint64_t find_context(uncoil_process *process, const struct registered *found,
                             const struct memory *memory, const uncoil_registers *frame,
                             struct chain *chain) {
  const uint64_t address = provider_chain_address(&found->code);
  if (found->kind != CODE_PROVIDER || address == 0 ||
      !process_read(process, address, chain, sizeof *chain))
    return 0;
  const uint64_t likeliest = likeliest_thread(process, frame);
  uint64_t context = chain_find_context(chain, memory, likeliest, frame);
  if (chain->root_kind == UNCOIL_ROOT_THREAD_LOCAL)
    for (size_t i = 0; context == 0 && i < process->thread_count; i++)
      if (process->threads[i].thread_pointer != likeliest)
        context = chain_find_context(chain, memory, process->threads[i].thread_pointer, frame);
  return context;
}

uncoil_status registered_step(uncoil_process *process, const struct registered *found,
                              const struct memory *memory, uncoil_registers *registers) {
  struct chain chain;
  const uint64_t context = find_context(process, found, memory, registers, &chain);
  return context != 0 ? chain_step(&chain, memory, context, registers) : UNCOIL_PROVIDER_FAILED;
}

/* By bytes, and from files too: a core leaves out the constants among which a name often is. */
static const char *copy_name(uncoil_process *process, uint64_t address) {
  arena_release(&process->code_name);
  char *name = arena_allocate(&process->code_name, MAX_FRAME_NAME_BYTES, 1);
  for (size_t i = 0; name != NULL && i < MAX_FRAME_NAME_BYTES - 1; i++) {
    if (!process_read_or_files(process, address + i, &name[i], 1))
      return NULL;
    if (name[i] == '\0')
      break;
  }
  return name;
}

const char *registered_frame_name(uncoil_process *process, const struct registered *found,
                                  const uncoil_registers *registers) {
  const struct memory memory = {process_read_or_files, process};
  struct chain chain;
  const uint64_t context = find_context(process, found, &memory, registers, &chain);
  const uint64_t address = context != 0 ? chain_name(&chain, &memory, context) : 0;
  const char *name = address != 0 ? copy_name(process, address) : NULL;
  return name != NULL ? name : registered_name(process, found);
}
