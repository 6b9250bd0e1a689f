#include "unwind/core/dwarf/sort.h"

/* Volatile, or the loops would become calls of memset and memcpy, which sanitizers interpose. */
typedef volatile uint64_t __attribute__((may_alias)) item_word;

struct sorting {
  size_t count, item_words;
  item_word *places; /* For each digit, where its next item goes. */
};

static void move_by_digit(struct sorting sorting, const item_word *from, item_word *to,
                          uint32_t shift) {
  const item_word *const end = from + sorting.count * sorting.item_words;
  for (size_t digit = 0; digit < SORT_DIGITS; digit++)
    sorting.places[digit] = 0;
  for (const item_word *item = from; item != end; item += sorting.item_words)
    sorting.places[(*item >> shift) % SORT_DIGITS]++;
  for (size_t digit = 0, place = 0; digit < SORT_DIGITS; digit++) {
    const size_t count = sorting.places[digit];
    sorting.places[digit] = place;
    place += count;
  }
  for (const item_word *item = from; item != end; item += sorting.item_words) {
    item_word *moved = to + sorting.places[(*item >> shift) % SORT_DIGITS]++ * sorting.item_words;
    for (size_t i = 0; i < sorting.item_words; i++)
      moved[i] = item[i];
  }
}

/* A radix sort, out to the spare room and back for each two bytes in which the addresses differ. */
void sort_by_address(void *items, size_t count, size_t item_bytes, void *spare) {
  const struct sorting sorting = {count, item_bytes / sizeof(item_word), spare};
  item_word *const words = items;
  uint64_t varying_bits = 0;
  bool is_sorted = true;
  for (size_t i = 1; i < count; i++) {
    const uint64_t before = words[(i - 1) * sorting.item_words];
    varying_bits |= before ^ words[i * sorting.item_words];
    is_sorted &= before <= words[i * sorting.item_words];
  }
  for (uint32_t shift = 0; shift < 64 && !is_sorted; shift += 2 * CHAR_BIT) {
    if ((uint16_t)(varying_bits >> shift) == 0)
      continue;
    move_by_digit(sorting, words, sorting.places + SORT_DIGITS, shift);
    move_by_digit(sorting, sorting.places + SORT_DIGITS, words, shift + CHAR_BIT);
  }
}
