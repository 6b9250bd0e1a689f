// Frames that belong to no permanent module: a plugin's, and generated code's.
#ifndef TESTS_OTHER_CODE_H
#define TESTS_OTHER_CODE_H

#include <dlfcn.h>
#include <stdint.h>
#include <sys/mman.h>

#include "require.h"

extern "C" void __register_frame(void *), __deregister_frame(void *);

struct Plugin {
  void *handle;
  void (*call)(void (*callee)(), int *cleanups);

  explicit Plugin(const char *path) : handle(dlopen(path, RTLD_NOW)) {
    REQUIRE(handle != nullptr);
    call = reinterpret_cast<decltype(call)>(dlsym(handle, "plugin_call"));
  }
  ~Plugin() {
    REQUIRE(dlclose(handle) == 0);
  }
};

// A function that calls its argument. It and its table are rewritten in place.
class Generated {
public:
  Generated() {
    void *page =
        mmap(nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(page != MAP_FAILED);
    call = reinterpret_cast<decltype(call)>(page);
  }

  // `shape` is from 0 to 6.
  void define(int shape = 0) {
    const auto start = reinterpret_cast<uint64_t>(call);
#if defined(__aarch64__)
    const uint8_t slots = 2 + 2 * shape, frame = 8 * slots;
    // stp x29, x30, [sp, #-frame]!; blr x0; ldp x29, x30, [sp], #frame; ret
    const uint32_t code[] = {0xa9807bfdU | (-slots & 0x7f) << 15, 0xd63f0000,
                             0xa8c07bfdU | slots << 15, 0xd65f03c0};
    table = {{20, 0, 0, 0, 0, 0, 0, 0, 1, 0, 4, 0x78, 30, 0x0c, 31, 0},
             {36,
              28,
              start,
              sizeof code,
              {0x41, 0x0e, frame, 0x9e, uint8_t(slots - 1), 0x42, 0x0e, 0, 0xde}},
             0};
#else
    const uint8_t frame = 8 + 16 * shape, cfa = frame + 8;
    // sub $frame, %rsp; call *%rdi; add $frame, %rsp; ret
    const uint8_t code[] = {0x48, 0x83, 0xec, frame, 0xff, 0xd7, 0x48, 0x83, 0xc4, frame, 0xc3};
    // A CIE with no augmentation: the CFA is %rsp + 8, and the return address lies below it.
    table = {{20, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0x78, 16, 0x0c, 7, 8, 0x90, 1},
             {36, 28, start, sizeof code, {0x44, 0x0e, cfa, 0x46, 0x0e, 8}},
             0};
#endif
    char *const bytes =
        static_cast<char *>(memcpy(reinterpret_cast<void *>(call), code, sizeof code));
    __builtin___clear_cache(bytes, bytes + sizeof code);
    __register_frame(&table);
  }
  void forget() {
    __deregister_frame(&table);
  }

  void (*call)(void (*callee)());

private:
  struct {
    uint8_t cie[24];
    struct {
      uint32_t length, cie_distance;
      uint64_t start, size;
      uint8_t rules[16];
    } fde;
    uint32_t terminator;
  } table;
};

inline Plugin *plugin;
inline Generated *generated;

// Calls `leaf` below a frame of each. Returns whether it threw, and the plugin cleaned up.
inline bool catch_through_other_code(void (*leaf)()) {
  static void (*chosen)();
  chosen = leaf;
  int cleanups = 0;
  try {
    plugin->call([] { generated->call(chosen); }, &cleanups);
  } catch (int) {
    return cleanups == 1;
  }
  return false;
}

#endif
