// One compilation unit, with inlined calls whose code is in several pieces. ENTRY names it.
extern "C" int rand();

namespace shared {

inline __attribute__((always_inline)) int leaf_step(int value) {
  if (__builtin_expect(value == 7, 0))
    return rand() * rand();
  return value + 1;
}

struct counter {
  int total, calls, least, most;
  __attribute__((always_inline)) void branch_step(int value) {
    for (int i = 0; i < value; i++)
      total += leaf_step(rand());
  }
};

} // namespace shared

extern "C" int ENTRY(int value) {
  shared::counter counter = {};
  if (__builtin_expect(value < 0, 0))
    counter.branch_step(-value);
  counter.branch_step(rand());
  return counter.total;
}
