# glibc's loader has no other name for ${PLATFORM} here: see unwind/libc/cli/rules.mk.
