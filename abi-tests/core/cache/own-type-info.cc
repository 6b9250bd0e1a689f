// A type_info whose class is not the runtime's own decides for itself what matches, and may decide
// otherwise next time. No answer is remembered for one, as the thrown type, a base or a clause.
// Nor is one remembered for an ordinary type_info that the program can change.
//
// RUN: %cxx -O1 %s -o %t && %t > %t.libgcc && %preloaded %t | diff %t.libgcc -
// RUN: FileCheck %s < %t.libgcc
// CHECK:      thrown: ++++----++++
// CHECK-NEXT: base: ++++----++++
// CHECK-NEXT: clause: ++++----++++
// CHECK-NEXT: writable: ++++----++++
//
// Such a class is asked no more often than under libgcc_s. Some versions of libstdc++ ask in both
// phases, and some in one.
// CHECK-NEXT: questions: {{2 2 2 2|1 1 1 1}}

#include <cxxabi.h>

#include <cstdio>
#include <typeinfo>

static bool matches;
static int questions;

struct Wanted {};
struct Unrelated {};

struct MoodyType : abi::__class_type_info {
  ~MoodyType() override;
  bool __do_catch(const std::type_info *, void **, unsigned) const override {
    questions++;
    return matches;
  }
  bool __do_upcast(const __class_type_info *wanted, const void *object,
                   __upcast_result &result) const override {
    return matches && wanted->__do_upcast(wanted, object, result);
  }
};
MoodyType::~MoodyType() = default;

// Its type_info is defined below, in place of the one that its missing key function would bring.
struct Moody {
  virtual void key();
};

extern "C" std::type_info moody_type, derived_type;
extern "C" const std::type_info *writable_type[3];
asm(".pushsection .data.rel.ro\n"
    ".balign 8\n"
    "_ZTI5Moody:\n"
    "moody_type: .quad _ZTV9MoodyType + 16, 1f\n"
    "derived_type: .quad _ZTVN10__cxxabiv120__si_class_type_infoE + 16, 2f, moody_type\n"
    "1: .asciz \"5Moody\"\n"
    "2: .asciz \"7Derived\"\n"
    ".data\n"
    ".balign 8\n"
    "writable_type: .quad _ZTVN10__cxxabiv120__si_class_type_infoE + 16, 2b, 0\n"
    ".popsection");

template <typename Clause> static void try_twelve_times(const char *name, const void *type) {
  std::printf("%s: ", name);
  for (int round = 0; round < 12; round++) {
    matches = round / 4 != 1;
    writable_type[2] = matches ? &typeid(Wanted) : &typeid(Unrelated);
    try {
      abi::__cxa_throw(abi::__cxa_allocate_exception(8),
                       static_cast<std::type_info *>(const_cast<void *>(type)), nullptr);
    } catch (const Clause &) {
      std::putchar('+');
    } catch (...) {
      std::putchar('-');
    }
  }
  std::putchar('\n');
}

[[gnu::noinline]] static void pass_moody_clause() {
  try {
    throw Unrelated();
  } catch (const Moody &) {
  }
}

static void count_questions() {
  std::printf("questions:");
  matches = false;
  for (int round = 0; round < 4; round++) {
    questions = 0;
    try {
      pass_moody_clause();
    } catch (...) {
      std::printf(" %d", questions);
    }
  }
  std::putchar('\n');
}

int main() {
  try_twelve_times<Wanted>("thrown", &moody_type);
  try_twelve_times<Wanted>("base", &derived_type);
  try_twelve_times<Moody>("clause", &typeid(Unrelated));
  try_twelve_times<Wanted>("writable", writable_type);
  count_questions();
}
