// A walk along frame pointers, of as many frames as trace-array has. It needs no table, so it is
// the least that a backtrace could cost. programs.mk compiles this file with frame pointers.
#include "harness.h"
#include "traces.h"

struct FrameRecord {
  const FrameRecord *caller;
  void *return_address;
};

constexpr int kCapacity = 128;

NOINLINE static int follow_frame_pointers(const void *outermost, void **addresses) {
  int count = 0;
  for (const auto *frame = static_cast<const FrameRecord *>(__builtin_frame_address(0));
       frame != outermost && count < kCapacity; frame = frame->caller)
    addresses[count++] = frame->return_address;
  return count;
}

NOINLINE static double descend(const void *outermost, int left, int frames) {
  if (!outermost)
    outermost = __builtin_frame_address(0);
  static void *addresses[kCapacity];
  const auto walk = [&] {
    require(follow_frame_pointers(outermost, addresses) >= frames, "frame count");
  };
  const double figure = left > 1 ? descend(outermost, left - 1, frames) : time_op(walk);
  KEEP_FRAME();
  return figure;
}

static const Workload workload("frame-pointers", [] {
  const int frames = frames_in_fixed_stack();
  return descend(nullptr, frames, frames);
});
