/* The names of registers by their DWARF numbers, for the two layers' unw_regname. */
#pragma once

/* clang-format off */
#define NAMES_TO_28(letter)                                                                        \
  letter "0", letter "1", letter "2", letter "3", letter "4", letter "5", letter "6", letter "7",  \
  letter "8", letter "9", letter "10", letter "11", letter "12", letter "13", letter "14",         \
  letter "15", letter "16", letter "17", letter "18", letter "19", letter "20", letter "21",       \
  letter "22", letter "23", letter "24", letter "25", letter "26", letter "27", letter "28"
/* clang-format on */
