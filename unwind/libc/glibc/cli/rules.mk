# preload_path.c says why the links are laid out so.
PRELOAD_LINKS := $(BUILD)/preload-before-libclang_rt.asan
OWN_PLATFORMS := $(ARCH) $(OTHER_PLATFORM_NAMES)
include unwind/libc/cli/rules.mk
