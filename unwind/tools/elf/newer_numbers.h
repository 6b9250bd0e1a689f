/* Numbers and types of the ELF and Linux ABIs that an older C library's headers lack. For a missing
   function, make the system call: a build must not import what an older library does not have. */
#pragma once

#include <elf.h>
#include <sys/syscall.h>

#ifndef DF_1_PIE
#define DF_1_PIE 0x08000000
#endif

#ifndef NT_FILE
#define NT_FILE 0x46494c45
#endif

#ifndef SHF_COMPRESSED
#define SHF_COMPRESSED (1 << 11)
#define ELFCOMPRESS_ZLIB 1
typedef struct {
  Elf64_Word ch_type, ch_reserved;
  Elf64_Xword ch_size, ch_addralign;
} Elf64_Chdr;
#endif

#ifndef ELFCOMPRESS_ZSTD
#define ELFCOMPRESS_ZSTD 2
#endif

#ifndef SYS_io_uring_enter
#define SYS_io_uring_enter 426
#endif

#ifndef SYS_epoll_pwait2
#define SYS_epoll_pwait2 441
#endif
