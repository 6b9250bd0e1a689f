/* Tells other processes where the index of registered code is. */
#include "unwind/base/assembly.h"
#include "unwind/lookup/note.h"

  .hidden code_index
  uncoil_note NOTE_CODE_INDEX, code_index
