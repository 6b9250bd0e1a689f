#include "compat/cfa/cfa_list.h"

#include "unwind/core/base/text.h"

static const char *add_item(struct cfa_list *list, char *item) {
  char *word = item;
  for (char *at = item; *at != '\0'; at++)
    if (*at == '=')
      word = at + 1;
  const uncoil_cfa_convention convention = text_equal(word, "psabi") ? UNCOIL_CFA_PSABI
                                           : text_equal(word, "gcc") ? UNCOIL_CFA_GCC
                                                                     : UNCOIL_CFA_DEFAULT;
  if (convention == UNCOIL_CFA_DEFAULT || word == item + 1)
    return "expected psabi, gcc, or a list such as luajit=gcc,libfoo.so=psabi";
  if (word == item) {
    if (list->process != UNCOIL_CFA_DEFAULT && list->process != convention)
      return "it gives the whole process both meanings";
    list->process = convention;
    return NULL;
  }
  if (list->file_count == CFA_LIST_MAX_FILES)
    return "it names more than 32 files";
  word[-1] = '\0';
  list->files[list->file_count].name = text_base_name(item);
  list->files[list->file_count++].convention = convention;
  return NULL;
}

static const char *add_items(const char *value, struct cfa_list *list) {
  for (size_t i = 0, start = 0; i < sizeof list->text; i++) {
    list->text[i] = value[i];
    if (value[i] != ',' && value[i] != '\0')
      continue;
    list->text[i] = '\0';
    const char *problem = add_item(list, &list->text[start]);
    if (problem != NULL || value[i] == '\0')
      return problem;
    start = i + 1;
  }
  return "it is longer than 1023 bytes";
}

static void clear(struct cfa_list *list) {
  list->process = UNCOIL_CFA_DEFAULT;
  list->file_count = 0;
}

const char *cfa_list_parse(const char *value, struct cfa_list *list) {
  clear(list);
  const char *problem = add_items(value, list);
  if (problem != NULL)
    clear(list);
  return problem;
}

uncoil_cfa_convention cfa_list_find(const struct cfa_list *list, const char *path) {
  for (size_t i = list->file_count; i-- > 0;)
    if (text_names_file(list->files[i].name, text_base_name(path)))
      return list->files[i].convention;
  return UNCOIL_CFA_DEFAULT;
}
