// Backtraces of one stack, again and again.
#include "traces.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <unwind.h>

#include "chain.h"

constexpr int kCapacity = 128;
static void *addresses[kCapacity];
int frames_seen;

static _Unwind_Reason_Code note_frame(_Unwind_Context *context, void *) {
  addresses[frames_seen++ % kCapacity] = reinterpret_cast<void *>(_Unwind_GetIP(context));
  return _URC_NO_REASON;
}

NOINLINE static void trace_with_callback() {
  frames_seen = 0;
  _Unwind_Backtrace(note_frame, nullptr);
}

NOINLINE void trace_into_array() {
  static const auto fill = [] {
    void *own = dlsym(RTLD_DEFAULT, "uncoil_backtrace");
    if (!own)
      own = dlsym(RTLD_DEFAULT, "unw_backtrace");
    return own ? reinterpret_cast<int (*)(void **, int)>(own) : backtrace;
  }();
  frames_seen = fill(addresses, kCapacity);
}

template <Leaf Trace> static double trace_fixed_stack() {
  static double result;
  chain<30, Bare>([] {
    result = time_op([] {
      Trace();
      require(frames_seen > 32, "frame count");
    });
  });
  return result;
}

static const Workload workloads[] = {
    {"trace-callback", trace_fixed_stack<trace_with_callback>},
    {"trace-array", trace_fixed_stack<trace_into_array>},
};
