#include "unwind/tools/crash/what.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "unwind/core/base/system.h"
#include "unwind/core/base/text.h"

enum { WHAT_MILLISECONDS = 1000 };

static uint64_t word_of(uint64_t object, int64_t index) {
  return load_word(object + (uint64_t)index * sizeof(uint64_t));
}

static const char *type_name(uint64_t type) {
  return pointer_at(word_of(type, 1));
}

/* The object's std::exception, or 0. The layouts are those of the Itanium C++ ABI, 2.9.5. */
static uint64_t exception_within(uint64_t object, uint64_t type) { // NOLINT(misc-no-recursion)
  enum { IS_VIRTUAL = 1, OFFSET_SHIFT = 8 };
  if (text_equal(type_name(type), "St9exception"))
    return object;
  const char *class = type_name(word_of(word_of(type, 0), -1));
  if (text_equal(class, "N10__cxxabiv120__si_class_type_infoE") ||
      text_equal(class, "St19__iosfail_type_info"))
    return exception_within(object, word_of(type, 2));
  if (!text_equal(class, "N10__cxxabiv121__vmi_class_type_infoE"))
    return 0;
  uint64_t found = 0;
  for (int64_t i = 0; found == 0 && i < (int64_t)(word_of(type, 2) >> 32); i++) {
    const int64_t flags = (int64_t)word_of(type, 4 + 2 * i);
    uint64_t offset = (uint64_t)(flags >> OFFSET_SHIFT);
    if ((flags & IS_VIRTUAL) != 0)
      offset = load_word(word_of(object, 0) + offset);
    found = exception_within(object + offset, word_of(type, 3 + 2 * i));
  }
  return found;
}

static void copy_what(struct dying_exception *exception) {
  enum { WHAT_WORD = 2 }; /* After the two destructors. */
  const uint64_t base = exception_within(exception->object, exception->type);
  if (base == 0)
    return;
  const char *(*const what)(uint64_t) =
      (const char *(*)(uint64_t))word_of(word_of(base, 0), WHAT_WORD);
  const volatile char *text = what(base);
  for (size_t i = 0; i < WHAT_BYTES - 1 && text[i] != '\0'; i++)
    exception->what[i] = text[i];
  exception->has_what = true;
}

static void close_all_files(void) {
  enum { CLOSE_RANGE = 436, USUAL_LIMIT = 1024 }; /* The call has one number on every CPU. */
  if (system_call(CLOSE_RANGE, 0, UINT32_MAX, 0, 0, 0) != 0)
    for (uint64_t descriptor = 0; descriptor < USUAL_LIMIT; descriptor++)
      system_call(SYS_close, descriptor, 0, 0, 0, 0);
}

void fetch_what(struct dying_exception *exception, struct recording *_Atomic *recording) {
  const int64_t child = system_call(SYS_clone, SIGCHLD, 0, 0, 0, 0);
  if (child == 0) {
    system_call(SYS_prctl, PR_SET_DUMPABLE, 0, 0, 0, 0);
    system_call(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
    *recording = NULL;
    close_all_files();
    copy_what(exception);
    system_call(SYS_exit_group, 0, 0, 0, 0, 0);
  }
  for (int waited = 0; child > 0 && system_call(SYS_wait4, (uint64_t)child, 0, WNOHANG, 0, 0) == 0;
       waited++) {
    if (waited == WHAT_MILLISECONDS)
      system_call(SYS_kill, (uint64_t)child, SIGKILL, 0, 0, 0);
    system_call(SYS_nanosleep, address_of(&(struct timespec){.tv_nsec = 1000000}), 0, 0, 0, 0);
  }
}
