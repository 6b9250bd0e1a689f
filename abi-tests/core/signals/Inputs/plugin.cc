// Built with different FRAME_BYTES, it has the same instructions at the same places, and other
// rules. Link it without the start files, whose code has no tables.
#ifndef FRAME_BYTES
#define FRAME_BYTES 16
#endif

extern "C" void plugin_call(void (*callee)(), int *cleanups) {
  struct Cleanup {
    int *count;
    ~Cleanup() {
      ++*count;
    }
  } local{cleanups};
  char padding[FRAME_BYTES];
  asm volatile("" ::"r"(padding) : "memory");
  callee();
}
