/* Reads a setting as people type it, and as files of variables pass it on: in either case, with
   spaces or a carriage return around it, or still in its quotes. Pure. */
#pragma once

#include "unwind/core/base/compiler.h"

/* Part of a string. Print it with "%.*s", (int)phrase.size, phrase.text. */
struct phrase {
  const char *text;
  size_t size;
};

bool is_white_space(char character);
char lower_case(char character);

/* Without the white space and the pairs of quotes around it. */
struct phrase phrase_trim(struct phrase phrase);

/* All of `text`, trimmed. Null counts as empty. */
struct phrase phrase_of(const char *text);

/* Removes from `rest` all up to the first `separator`, and returns it trimmed. After the last item,
   rest->text is null. */
struct phrase phrase_take_item(struct phrase *rest, char separator);

/* Whether it is `word`, which is in lower case, in any case. */
bool phrase_is(struct phrase phrase, const char *word);

/* 1, on, true, yes, y, enable or enabled; or their opposites. False for anything else. */
bool phrase_to_switch(struct phrase phrase, bool *is_on);

/* A decimal number of at most `limit`. False for anything else. */
bool phrase_to_number(struct phrase phrase, uint32_t limit, uint32_t *number);
