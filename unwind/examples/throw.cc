// Times a throw through ten destructors. It knows nothing of uncoil.
#include <cstdio>
#include <ctime>

static long destroyed;

struct Guard {
  ~Guard() {
    destroyed++;
  }
};

template <int Depth> [[gnu::noinline]] void descend() {
  Guard guard;
  if constexpr (Depth > 1)
    descend<Depth - 1>();
  else
    throw 42;
}

int main() {
  constexpr int throws = 50000;
  int caught = 0;
  const std::clock_t start = std::clock();
  for (int i = 0; i < throws; i++) {
    try {
      descend<10>();
    } catch (int) {
      caught++;
    }
  }
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  std::printf("%d caught, %ld destructors, %.0f ns per throw\n", caught, destroyed,
              seconds * 1e9 / throws);
}
