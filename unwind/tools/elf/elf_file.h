/* The bounded reader of this CPU's ELF files (System V gABI, chapters 4 and 5). It allocates
   nothing, and what lies outside the file is simply absent. Addresses are the file's own. */
#pragma once

#include <elf.h>

#include "unwind/tools/elf/span.h"

struct elf {
  struct span file;
  Elf64_Ehdr header;
  struct span segments, sections, section_names;
  uint64_t relocated_by; /* In a copy of loaded memory, what the loader has added to pointers. */
  bool is_truncated;     /* The headers promise more than the file holds. */
};

/* Both return null, or why this is not a file that we can read. */
const char *elf_check_header(const Elf64_Ehdr *header);
const char *elf_parse(struct span file, struct elf *elf);

/* These return false past the last one. */
bool elf_segment(const struct elf *elf, size_t index, Elf64_Phdr *segment);
bool elf_section(const struct elf *elf, size_t index, Elf64_Shdr *section);

bool elf_find_segment(const struct elf *elf, uint32_t type, Elf64_Phdr *segment);
bool elf_find_section(const struct elf *elf, const char *name, Elf64_Shdr *section);

/* The loaded segment or section that holds an address. */
bool elf_segment_at(const struct elf *elf, uint64_t address, Elf64_Phdr *segment);
bool elf_section_at(const struct elf *elf, uint64_t address, Elf64_Shdr *section);

/* From the first loaded page to the last loaded byte. False if nothing is loaded. */
bool elf_extent(const struct elf *elf, uint64_t *start, uint64_t *end);

/* Empty if it has none. */
const char *elf_section_name(const struct elf *elf, const Elf64_Shdr *section);

/* As stored: see compressed.h. */
struct span elf_section_bytes(const struct elf *elf, const Elf64_Shdr *section);
struct span elf_segment_bytes(const struct elf *elf, const Elf64_Phdr *segment);

/* From an address to the end of what the file holds of its segment. */
struct span elf_bytes_at(const struct elf *elf, uint64_t address);

struct elf_note {
  struct span content;
  uint64_t address; /* Of the content. */
};

/* Takes the next note with this name and type from `notes`, which are at `address`. */
bool elf_take_note(struct span *notes, uint64_t address, const char *name, uint32_t type,
                   struct elf_note *note);

/* The first such note of the file. */
bool elf_find_note(const struct elf *elf, const char *name, uint32_t type, struct elf_note *note);
struct span elf_build_id(const struct elf *elf);

/* Where a note of uncoil's points (unwind/core/modules/uncoil_note.h), or 0 if it is too short. */
uint64_t elf_note_target(const struct elf_note *note);
