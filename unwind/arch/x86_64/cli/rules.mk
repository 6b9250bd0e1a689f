# What glibc's loader may put for ${PLATFORM}, besides x86_64 itself: see unwind/libc/glibc/cli/rules.mk.
OTHER_PLATFORM_NAMES := haswell xeon_phi
PLATFORM_NAMES_32 := i586 i686
# An empty library needs no 32-bit C library to build.
FLAGS_32 := -m32
