#include "compat/cfa/cfa_list.h"

#include "unwind/core/base/spelling.h"
#include "unwind/core/base/text.h"

static uncoil_cfa_convention convention_named(struct phrase word) {
  return phrase_is(word, "psabi") ? UNCOIL_CFA_PSABI
         : phrase_is(word, "gcc") ? UNCOIL_CFA_GCC
                                  : UNCOIL_CFA_DEFAULT;
}

static bool is_one_of(char character, const char *set) {
  while (*set != '\0' && *set != character)
    set++;
  return *set != '\0';
}

/* A file may have any name, but these are far more likely to be slips, and one that passed for a
   name would silently match nothing. */
static const char *doubt_about(struct phrase name) {
  for (size_t i = 0, start = 0; i < name.size; i++) {
    if (is_one_of(name.text[i], "*?"))
      return "a file's name cannot be a pattern; put it in quotes if it is not one";
    if (is_one_of(name.text[i], "\"'"))
      return "a quote is out of place; put the whole of a file's name in quotes";
    const bool ends_word = is_white_space(name.text[i]) || is_one_of(name.text[i], "=+&");
    const struct phrase word = {&name.text[start], i - start};
    if (is_one_of(name.text[i], ";:|\r\n") ||
        (ends_word && convention_named(word) != UNCOIL_CFA_DEFAULT))
      return "separate the items with commas, or put the file's name in quotes";
    start = ends_word ? i + 1 : start;
  }
  return NULL;
}

/* `written` is all that stands before the = sign, in list->text. */
static const char *add_file(struct cfa_list *list, struct phrase written,
                            uncoil_cfa_convention convention) {
  const struct phrase name = phrase_trim(written);
  const bool is_quoted = is_one_of(written.text[0], "\"'") && name.text != written.text;
  const char *doubt = is_quoted ? NULL : doubt_about(name);
  if (doubt != NULL)
    return doubt;
  if (name.size == 0 || name.text[name.size - 1] == '/')
    return "a file's name must come before each =";
  if (list->file_count == CFA_LIST_MAX_FILES)
    return "it names more than 32 files";
  list->text[(size_t)(name.text - list->text) + name.size] = '\0';
  list->files[list->file_count].name = text_base_name(name.text);
  list->files[list->file_count++].convention = convention;
  return NULL;
}

static const char *add_item(struct cfa_list *list, struct phrase item) {
  size_t word = item.size;
  while (word != 0 && item.text[word - 1] != '=')
    word--;
  const uncoil_cfa_convention convention =
      convention_named(phrase_trim((struct phrase){&item.text[word], item.size - word}));
  if (convention == UNCOIL_CFA_DEFAULT)
    return "expected psabi, gcc, or a list such as psabi,luajit=gcc";
  if (word != 0)
    return add_file(list, (struct phrase){item.text, word - 1}, convention);
  if (list->process != UNCOIL_CFA_DEFAULT && list->process != convention)
    return "it gives the whole process both meanings";
  list->process = convention;
  return NULL;
}

const char *cfa_list_parse(const char *value, struct cfa_list *list) {
  const struct phrase whole = phrase_of(value);
  list->process = UNCOIL_CFA_DEFAULT;
  list->file_count = 0;
  if (whole.size > CFA_LIST_MAX_BYTES)
    return "it is longer than 1023 bytes";
  load_bytes(address_of(whole.text), list->text, whole.size);
  const char *problem = NULL;
  for (struct phrase rest = {list->text, whole.size}; rest.text != NULL && problem == NULL;) {
    const struct phrase item = phrase_take_item(&rest, ',');
    problem = item.size != 0 ? add_item(list, item) : NULL;
  }
  if (problem != NULL) {
    list->process = UNCOIL_CFA_DEFAULT;
    list->file_count = 0;
  }
  return problem;
}

static bool names_file_in_any_case(const char *name, const char *file) {
  for (; *name != '\0'; name++, file++)
    if (lower_case(*name) != lower_case(*file))
      return false;
  return text_names_file("", file);
}

uncoil_cfa_convention cfa_list_find(const struct cfa_list *list, const char *path) {
  const char *file = text_base_name(path);
  uncoil_cfa_convention in_other_case = UNCOIL_CFA_DEFAULT;
  for (size_t i = list->file_count; i-- > 0;) {
    if (text_names_file(list->files[i].name, file))
      return list->files[i].convention;
    if (in_other_case == UNCOIL_CFA_DEFAULT && names_file_in_any_case(list->files[i].name, file))
      in_other_case = list->files[i].convention;
  }
  return in_other_case;
}
