/* Telling the unwinder about generated code, in nongnu libunwind's way. Include <libunwind.h>. */
#ifndef UNCOIL_LIBUNWIND_DYNAMIC_H
#define UNCOIL_LIBUNWIND_DYNAMIC_H

typedef enum {
  UNW_INFO_FORMAT_DYNAMIC = 0,      /* `u.pi` names the code. Its frame pointer is followed. */
  UNW_INFO_FORMAT_TABLE = 1,        /* Reported for code that has an FDE. Not for registering. */
  UNW_INFO_FORMAT_REMOTE_TABLE = 2, /* `u.rti`, with code offsets from `segbase`. */
  UNW_INFO_FORMAT_ARM_EXIDX = 3,    /* For 32-bit Arm alone. */
  UNW_INFO_FORMAT_IP_OFFSET = 4     /* `u.rti`, with code offsets from `start_ip`. */
} unw_dyn_info_format_t;

typedef struct unw_dyn_proc_info {
  unw_word_t name_ptr; /* The address of a string, or 0. */
  unw_word_t handler;  /* The personality routine, or 0. */
  uint32_t flags;
  int32_t pad0;
  struct unw_dyn_region_info *regions; /* Never read: nongnu uses them only on Itanium. */
} unw_dyn_proc_info_t;

typedef struct unw_dyn_table_info {
  unw_word_t name_ptr, segbase, table_len;
  unw_word_t *table_data;
} unw_dyn_table_info_t;

/* A table like that of .eh_frame_hdr. Each entry is two int32_t: the offset of a function, and that
   of its FDE from `segbase`. */
typedef struct unw_dyn_remote_table_info {
  unw_word_t name_ptr; /* The address of a string, or 0. */
  unw_word_t segbase;
  unw_word_t table_len;  /* In words, which is to say in entries. */
  unw_word_t table_data; /* The address of the first entry. */
} unw_dyn_remote_table_info_t;

typedef struct unw_dyn_info {
  struct unw_dyn_info *next, *prev; /* The library sets these. */
  unw_word_t start_ip, end_ip;      /* The code's first byte, and the one after its last. */
  unw_word_t gp;
  int32_t format; /* An unw_dyn_info_format_t. */
  int32_t pad;
  unw_word_t load_offset;
  union {
    unw_dyn_proc_info_t pi;
    unw_dyn_table_info_t ti;
    unw_dyn_remote_table_info_t rti;
  } u;
} unw_dyn_info_t;

/* All that is registered, newest first, for debuggers to read. */
typedef struct unw_dyn_info_list {
  uint32_t version;
  uint32_t generation; /* Rises with every change. */
  unw_dyn_info_t *first;
} unw_dyn_info_list_t;

/* The record, its table and its FDEs must stay as they are until it is cancelled. These two take a
   lock, so a signal handler must not call them. */
void _U_dyn_register(unw_dyn_info_t *info);
void _U_dyn_cancel(unw_dyn_info_t *info);

/* The address of the unw_dyn_info_list_t. */
unw_word_t _U_dyn_info_list_addr(void);

#endif
