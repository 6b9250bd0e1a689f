#include "unwind/tools/process/rust_v0.h"

#include <string.h>

#include "unwind/tools/process/rust_literal.h"

/* References back into the symbol can make a short one very deep, or very long. */
enum { MAX_DEPTH = 200, MAX_PARTS = 1 << 18 };

struct rust_parser {
  struct rust_text *text;
  const char *origin; /* What references count from. */
  unsigned depth, parts;
  uint64_t bound_lifetimes;
};

/* A path in an expression has `::<`. That of a trait leaves its `<` open for associated types, and
   then its printer returns true. */
enum rust_place { IN_VALUE, IN_TYPE, IN_TRAIT };
typedef bool rust_printer(struct rust_parser *parser, enum rust_place place);
static rust_printer print_path, print_type, print_constant;

/* Every part goes through here, whether it is written out or refers to an earlier one. */
static bool print(struct rust_parser *parser, rust_printer *printer, enum rust_place place) {
  struct rust_text *text = parser->text;
  text->failed |= parser->depth == MAX_DEPTH || ++parser->parts > MAX_PARTS;
  if (text->failed)
    return false;
  parser->depth++;
  bool is_open = false;
  const uint64_t here = (uint64_t)(text->at - parser->origin);
  if (rust_take(text, 'B')) {
    const uint64_t earlier = rust_base62(text);
    const char *after = text->at;
    text->failed |= earlier >= here;
    if (!text->failed && !text->is_muted) {
      text->at = parser->origin + earlier;
      is_open = print(parser, printer, place);
      text->at = after;
    }
  } else {
    is_open = printer(parser, place);
  }
  parser->depth--;
  return is_open;
}

static void print_after(struct rust_parser *parser, const char *prefix, rust_printer *printer) {
  rust_print(parser->text, "%s", prefix);
  print(parser, printer, IN_TYPE);
}

/* Up to an E. Returns how many. */
static size_t print_list(struct rust_parser *parser, const char *opening, const char *separator,
                         rust_printer *printer) {
  rust_print(parser->text, "%s", opening);
  size_t count = 0;
  for (; !parser->text->failed && !rust_take(parser->text, 'E'); count++)
    print_after(parser, count != 0 ? separator : "", printer);
  return count;
}

static void print_tuple(struct rust_parser *parser, rust_printer *printer) {
  rust_print(parser->text, "%s", print_list(parser, "(", ", ", printer) == 1 ? ",)" : ")");
}

static void pass_over_path(struct rust_parser *parser) {
  const bool was_muted = parser->text->is_muted;
  parser->text->is_muted = true;
  print(parser, print_path, IN_TYPE);
  parser->text->is_muted = was_muted;
}

static struct rust_word take_identifier(struct rust_text *text) {
  const bool is_punycode = rust_take(text, 'u');
  const uint64_t size = rust_decimal(text);
  rust_take(text, '_');
  struct rust_word word = rust_bytes(text, size);
  word.is_punycode = is_punycode;
  return word;
}

/* 1 is the one that was bound last, and 0 is one that has been erased. */
static void print_lifetime(struct rust_parser *parser, uint64_t index) {
  const uint64_t level = parser->bound_lifetimes - index;
  parser->text->failed |= index > parser->bound_lifetimes;
  if (index == 0)
    rust_print(parser->text, "'_");
  else if (level <= 'z' - 'a')
    rust_print(parser->text, "'%c", (char)('a' + level));
  else
    rust_print(parser->text, "'_%lu", level);
}

static void print_binder(struct rust_parser *parser) {
  const uint64_t count = rust_tagged_number(parser->text, 'G');
  for (uint64_t i = 0; i < count && !parser->text->failed; i++) {
    parser->text->failed = ++parser->parts > MAX_PARTS;
    parser->bound_lifetimes++;
    rust_print(parser->text, "%s", i == 0 ? "for<" : ", ");
    print_lifetime(parser, 1);
  }
  rust_print(parser->text, "%s", count != 0 ? "> " : "");
}

static bool print_argument(struct rust_parser *parser, enum rust_place place) {
  if (rust_take(parser->text, 'L'))
    print_lifetime(parser, rust_base62(parser->text));
  else
    print(parser, rust_take(parser->text, 'K') ? print_constant : print_type, place);
  return false;
}

/* A capital letter is a namespace of the compiler's own, whose items need have no name. */
static void print_nested(struct rust_parser *parser, enum rust_place place) {
  struct rust_text *text = parser->text;
  const char space = rust_next(text);
  print(parser, print_path, place);
  const uint64_t number = rust_tagged_number(text, 's');
  const struct rust_word name = take_identifier(text);
  const bool is_special = space >= 'A' && space <= 'Z';
  text->failed |= !is_special && (space < 'a' || space > 'z');
  if (is_special)
    rust_print(text, "::{%s", space == 'C' ? "closure" : space == 'S' ? "shim" : (char[2]){space});
  rust_print(text, "%s", name.size == 0 ? "" : is_special ? ":" : "::");
  rust_print_word(text, name);
  if (is_special)
    rust_print(text, "#%lu}", number);
}

static bool print_path(struct rust_parser *parser, enum rust_place place) {
  struct rust_text *text = parser->text;
  const enum rust_place inner = place == IN_VALUE ? IN_VALUE : IN_TYPE;
  const char tag = rust_next(text);
  if (tag == 'C') {
    rust_tagged_number(text, 's');
    rust_print_word(text, take_identifier(text));
  } else if (tag == 'N') {
    print_nested(parser, inner);
  } else if (tag == 'I') {
    print(parser, print_path, inner);
    print_list(parser, place == IN_VALUE ? "::<" : "<", ", ", print_argument);
    rust_print(text, "%s", place == IN_TRAIT ? "" : ">");
  } else if (tag == 'M' || tag == 'X' || tag == 'Y') {
    if (tag != 'Y') { /* Where the impl is. */
      rust_tagged_number(text, 's');
      pass_over_path(parser);
    }
    print_after(parser, "<", print_type);
    if (tag != 'M')
      print_after(parser, " as ", print_path);
    rust_print(text, ">");
  } else {
    text->failed = true;
  }
  return tag == 'I' && place == IN_TRAIT;
}

static void print_signature(struct rust_parser *parser) {
  struct rust_text *text = parser->text;
  print_binder(parser);
  rust_print(text, "%s", rust_take(text, 'U') ? "unsafe " : "");
  if (rust_take(text, 'K')) {
    const struct rust_word abi =
        rust_take(text, 'C') ? (struct rust_word){"C", 1, false} : take_identifier(text);
    rust_print(text, "extern \"");
    for (size_t i = 0; i < abi.size; i++)
      rust_print(text, "%c", abi.bytes[i] == '_' ? '-' : abi.bytes[i]);
    rust_print(text, "\" ");
  }
  print_list(parser, "fn(", ", ", print_type);
  rust_print(text, ")");
  if (!rust_take(text, 'u'))
    print_after(parser, " -> ", print_type);
}

static void print_traits(struct rust_parser *parser) {
  struct rust_text *text = parser->text;
  rust_print(text, "dyn ");
  print_binder(parser);
  for (size_t count = 0; !text->failed && !rust_take(text, 'E'); count++) {
    rust_print(text, "%s", count != 0 ? " + " : "");
    bool is_open = print(parser, print_path, IN_TRAIT);
    for (; rust_take(text, 'p'); is_open = true) {
      rust_print(text, "%s", is_open ? ", " : "<");
      rust_print_word(text, take_identifier(text));
      print_after(parser, " = ", print_argument);
    }
    rust_print(text, "%s", is_open ? ">" : "");
  }
}

static void print_lifetime_if_kept(struct rust_parser *parser, const char *before,
                                   const char *after) {
  const uint64_t index = rust_take(parser->text, 'L') ? rust_base62(parser->text) : 0;
  if (index == 0)
    return;
  rust_print(parser->text, "%s", before);
  print_lifetime(parser, index);
  rust_print(parser->text, "%s", after);
}

static bool print_type(struct rust_parser *parser, enum rust_place place) {
  static const char *const basic['z' - 'a' + 1] = {
      "i8",    "bool", "char", "f64", "str",  "f32",  NULL,  "u8", "isize",
      "usize", NULL,   "i32",  "u32", "i128", "u128", "_",   NULL, NULL,
      "i16",   "u16",  "()",   "...", NULL,   "i64",  "u64", "!"};
  struct rust_text *text = parser->text;
  const uint64_t bound_outside = parser->bound_lifetimes;
  if (strchr("CNIMXY", rust_peek(text)) != NULL)
    return print_path(parser, place);
  const char tag = rust_next(text);
  if (tag >= 'a' && tag <= 'z' && basic[tag - 'a'] != NULL) {
    rust_print(text, "%s", basic[tag - 'a']);
  } else if (tag == 'A' || tag == 'S') {
    print_after(parser, "[", print_type);
    if (tag == 'A')
      print_after(parser, "; ", print_constant);
    rust_print(text, "]");
  } else if (tag == 'T') {
    print_tuple(parser, print_type);
  } else if (tag == 'R' || tag == 'Q') {
    rust_print(text, "&");
    print_lifetime_if_kept(parser, "", " ");
    print_after(parser, tag == 'Q' ? "mut " : "", print_type);
  } else if (tag == 'P' || tag == 'O') {
    print_after(parser, tag == 'O' ? "*mut " : "*const ", print_type);
  } else if (tag == 'F') {
    print_signature(parser);
  } else if (tag == 'D') {
    print_traits(parser);
    parser->bound_lifetimes = bound_outside;
    print_lifetime_if_kept(parser, " + ", "");
  } else {
    text->failed = true;
  }
  parser->bound_lifetimes = bound_outside;
  return false;
}

static bool print_field(struct rust_parser *parser, enum rust_place place) {
  rust_tagged_number(parser->text, 's');
  rust_print_word(parser->text, take_identifier(parser->text));
  rust_print(parser->text, ": ");
  return print(parser, print_constant, place);
}

static bool print_constant(struct rust_parser *parser, enum rust_place place) {
  (void)place;
  struct rust_text *text = parser->text;
  const char tag = rust_next(text);
  if (tag == 'p') {
    rust_print(text, "_");
  } else if (tag == 'R' || tag == 'Q') {
    print_after(parser, tag == 'Q' ? "&mut " : rust_peek(text) == 'e' ? "" : "&", print_constant);
  } else if (tag == 'A') {
    print_list(parser, "[", ", ", print_constant);
    rust_print(text, "]");
  } else if (tag == 'T') {
    print_tuple(parser, print_constant);
  } else if (tag == 'V') { /* A structure or a variant: a unit, a tuple, or with named fields. */
    print(parser, print_path, IN_VALUE);
    const char form = rust_next(text);
    text->failed |= strchr("UTS", form) == NULL;
    if (form != 'U')
      print_list(parser, form == 'T' ? "(" : " { ", ", ",
                 form == 'T' ? print_constant : print_field);
    rust_print(text, "%s", form == 'U' ? "" : form == 'T' ? ")" : " }");
  } else {
    rust_print_literal(text, tag);
  }
  return false;
}

void rust_print_v0(struct rust_text *text) {
  struct rust_parser parser = {.text = text, .origin = text->at};
  print(&parser, print_path, IN_VALUE);
  if (rust_peek(text) >= 'A' && rust_peek(text) <= 'Z') /* The crate that instantiated it. */
    pass_over_path(&parser);
}
