// The escaper shows every control and every broken character as bytes.
//
// RUN: %cc -O1 -fsanitize=undefined -fsanitize-undefined-trap-on-error -I%root %include %s \
// RUN:   %root/unwind/core/base/escape.c -o %t && %t

#include "require.h"
#include "unwind/core/base/escape.h"

static bool is_shown_as(const char *text, size_t room, const char *expected) {
  char shown[80];
  append_escaped(shown, room, 0, text);
  return strcmp(shown, expected) == 0;
}

#define KEPT(text) REQUIRE(is_shown_as(text, 80, text))
/* The expected text is the literal as it is spelt here. */
#define ESCAPED(text) REQUIRE(is_shown_as("\"" text "\"", 80, #text))

int main(void) {
  KEPT("plain ~ \\x1b");
  KEPT("\xc2\xa0 caf\xc3\xa9 \xe6\x97\xa5 \xf0\x9f\x98\x80 \xf4\x8f\xbf\xbf");
  ESCAPED("\x01\x09\x0a\x1b[2J\x1f\x7f");                                  /* C0 and DEL */
  ESCAPED("\xc2\x80 \xc2\x9b \xc2\x9f \x9b");                              /* C1 */
  ESCAPED("\xe2\x80\xae \xe2\x81\xa6 \xe2\x80\x8f \xd8\x9c \xe2\x80\xa8"); /* Direction, lines */
  ESCAPED("\xc0\x9b \xe0\x80\xaf \xf0\x82\x82\xac");                       /* Overlong */
  ESCAPED("\xed\xa0\x80 \xf4\x90\x80\x80 \xff \xe6\x97 \xe6"); /* No character, or half of one */
  REQUIRE(is_shown_as("a\xe6\x97\xa5z", 4, "a..") && is_shown_as("a\x1bz", 5, "a..."));
}
