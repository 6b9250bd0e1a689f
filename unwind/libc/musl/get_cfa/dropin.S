#include "unwind/libc/musl/get_cfa/libuncoil.S"
