// usage: styles PATTERN COUNT...
// Registers and removes that many tables in each style and order whose name matches. Under callgrind, each gets a dump.
#include "tables.h"

#include <algorithm>
#include <malloc.h>
#include <numeric>
#include <random>
#include <regex>
#include <string>
#include <valgrind/callgrind.h>
#include <vector>

using Order = std::vector<uint32_t>;
constexpr uintptr_t CODE = 0x100000000000; // Nothing runs it.

struct Style {
  const char *name;
  enum { OWN_SECTION, OWN_TERMINATOR, ONE_SECTION, APPENDED, OVER_STALE_FDES, ONE_POINTER } layout;
  void (*place)(RelayFde &fde, uint64_t i, uint64_t count);
};

static void apart(RelayFde &fde, uint64_t i, uint64_t) {
  fde.start = CODE + i * RELAY_STRIDE;
}

static void same(RelayFde &fde, uint64_t, uint64_t) {
  fde.start = CODE;
}

static void nested(RelayFde &fde, uint64_t i, uint64_t count) {
  fde.start = CODE + i;
  fde.size = 2 * (count - i);
}

static void anywhere_in_a_buffer(RelayFde &fde, uint64_t i, uint64_t) {
  fde.start = CODE + i * 40503 % 65536;
  fde.size = 16 + i * 7919 % 4096;
}

static void every_other_over_all(RelayFde &fde, uint64_t i, uint64_t count) {
  fde.start = CODE + (i % 2 != 0 ? 0 : i * RELAY_STRIDE);
  fde.size = i % 2 != 0 ? count * RELAY_STRIDE : RELAY_BYTES;
}

static void dead(RelayFde &fde, uint64_t, uint64_t) {
  fde.start = 0;
}

static const Style styles[] = {
    {"sections", Style::OWN_SECTION, apart},
    {"sections-for-one-address", Style::OWN_SECTION, same},
    {"sections-nested", Style::OWN_SECTION, nested},
    {"sections-over-a-reused-buffer", Style::OWN_SECTION, anywhere_in_a_buffer},
    {"sections-small-and-huge", Style::OWN_SECTION, every_other_over_all},
    {"fdes-terminated", Style::OWN_TERMINATOR, apart},
    {"fdes-of-one-section", Style::ONE_SECTION, apart},
    {"fdes-for-one-address", Style::ONE_SECTION, same},
    {"fdes-dead", Style::ONE_SECTION, dead},
    {"fdes-appended", Style::APPENDED, apart},
    {"fdes-over-stale-ones", Style::OVER_STALE_FDES, apart},
    {"one-pointer", Style::ONE_POINTER, apart},
};

static std::regex wanted;

static void play(const Style &style, const Order &in, const Order &out, const std::string &title) {
  if (!std::regex_search(style.name + (" " + title), wanted))
    return;
  const size_t count = in.size();
  std::vector<Section<1>> sections(count);
  std::vector<RelayFde> fdes(count + 1);
  Cie &shared_cie = *new (&sections[0]) Cie;
  const bool is_in_one = style.layout >= Style::ONE_SECTION && style.layout != Style::ONE_POINTER;
  const auto section = [&](size_t i) {
    return &sections[style.layout == Style::ONE_POINTER ? 0 : i];
  };
  const auto fde = [&](size_t i) { return is_in_one ? &fdes[i] : section(i)->fdes; };
  const auto pointer = [&](size_t i) {
    return is_in_one || style.layout == Style::OWN_TERMINATOR ? (void *)fde(i) : section(i);
  };
  const auto write = [&](size_t i) {
    fde(i)->describe(is_in_one ? shared_cie : section(i)->cie, 0, 8);
    style.place(*fde(i), i, count);
  };
  for (size_t i = 0; i < count && style.layout != Style::APPENDED; i++) {
    write(i);
    fde(i)->start += style.layout == Style::OVER_STALE_FDES ? CODE : 0;
  }
  EhBases bases;
  const std::string label = std::to_string(count) + " " + style.name + " " + title;
  CALLGRIND_ZERO_STATS;
  for (uint32_t i : in) {
    write(i);
    __register_frame(pointer(i));
    REQUIRE(fde(i)->start == 0 || _Unwind_Find_FDE((void *)fde(i)->start, &bases) == fde(i));
  }
  for (uint32_t i : out) {
    REQUIRE(fde(i)->start == 0 || _Unwind_Find_FDE((void *)fde(i)->start, &bases) != nullptr);
    __deregister_frame(pointer(i));
  }
  CALLGRIND_DUMP_STATS_AT(label.c_str());
  for (uint32_t i : out)
    REQUIRE(_Unwind_Find_FDE((void *)fde(i)->start, &bases) == nullptr);
}

int main(int argc, char **argv) {
  wanted = argv[1];
  mallopt(M_MMAP_MAX, 0); // Keeps every FDE within 2 GiB of its CIE.
  for (int argument = 2; argument < argc; argument++) {
    Order up(atoi(argv[argument]));
    std::iota(up.begin(), up.end(), 0);
    Order down(up.rbegin(), up.rend()), mixed = up, other = up;
    std::shuffle(mixed.begin(), mixed.end(), std::mt19937(1));
    std::shuffle(other.begin(), other.end(), std::mt19937(2));
    for (const Style &style : styles) {
      play(style, up, up, "up,up");
      play(style, up, down, "up,down");
      play(style, down, mixed, "down,shuffled");
      play(style, mixed, other, "shuffled,shuffled");
    }
  }
}
