/* Tells other processes where the index of registered code is. */
#include "unwind/core/base/assembly.h"
#include "unwind/core/modules/uncoil_note.h"

  .hidden code_index
  uncoil_note NOTE_CODE_INDEX, code_index
