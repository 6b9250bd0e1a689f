#include "unwind/core/base/spelling.h"

bool is_white_space(char character) {
  return character == ' ' || (character >= '\t' && character <= '\r');
}

char lower_case(char character) {
  return (char)(character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character);
}

/* "a"="b" begins and ends with a quote too. */
static bool is_quoted(struct phrase phrase) {
  if (phrase.size < 2 || (phrase.text[0] != '"' && phrase.text[0] != '\''))
    return false;
  size_t closing = 1;
  while (closing < phrase.size && phrase.text[closing] != phrase.text[0])
    closing++;
  return closing == phrase.size - 1;
}

struct phrase phrase_trim(struct phrase phrase) {
  while (phrase.size != 0) {
    if (is_white_space(phrase.text[0]))
      phrase = (struct phrase){phrase.text + 1, phrase.size - 1};
    else if (is_white_space(phrase.text[phrase.size - 1]))
      phrase.size--;
    else if (is_quoted(phrase))
      phrase = (struct phrase){phrase.text + 1, phrase.size - 2};
    else
      break;
  }
  return phrase;
}

struct phrase phrase_of(const char *text) {
  struct phrase phrase = {text != NULL ? text : "", 0};
  /* Volatile, or the loop would become a call to strlen: see text.h. */
  for (const volatile char *at = phrase.text; *at != '\0'; at++)
    phrase.size++;
  return phrase_trim(phrase);
}

struct phrase phrase_take_item(struct phrase *rest, char separator) {
  struct phrase item = {rest->text, 0};
  while (item.size < rest->size && item.text[item.size] != separator)
    item.size++;
  *rest = item.size == rest->size
              ? (struct phrase){NULL, 0}
              : (struct phrase){item.text + item.size + 1, rest->size - item.size - 1};
  return phrase_trim(item);
}

bool phrase_is(struct phrase phrase, const char *word) {
  for (size_t i = 0; i < phrase.size; i++)
    if (word[i] == '\0' || word[i] != lower_case(phrase.text[i]))
      return false;
  return word[phrase.size] == '\0';
}

bool phrase_to_switch(struct phrase phrase, bool *is_on) {
  static const struct {
    char off[9], on[8];
  } words[] = {{"0", "1"}, {"off", "on"},         {"false", "true"},      {"no", "yes"},
               {"n", "y"}, {"disable", "enable"}, {"disabled", "enabled"}};
  for (size_t i = 0; i < COUNT_OF(words); i++) {
    if (phrase_is(phrase, words[i].on) || phrase_is(phrase, words[i].off)) {
      *is_on = phrase_is(phrase, words[i].on);
      return true;
    }
  }
  return false;
}

bool phrase_to_number(struct phrase phrase, uint32_t limit, uint32_t *number) {
  uint64_t value = 0;
  for (size_t i = 0; i < phrase.size; i++) {
    if (phrase.text[i] < '0' || phrase.text[i] > '9')
      return false;
    value = value * 10 + (uint64_t)(phrase.text[i] - '0');
    if (value > limit)
      return false;
  }
  if (phrase.size != 0)
    *number = (uint32_t)value;
  return phrase.size != 0;
}
