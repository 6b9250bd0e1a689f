# musl_loader.c says why the links are laid out so.
PRELOAD_LINKS := $(BUILD)/preload-for-musl
OWN_PLATFORMS := '$${PLATFORM}'
EMPTY_PLATFORMS := $(ARCH) $(OTHER_PLATFORM_NAMES)
PLATFORM_NAMES_32 := # musl-gcc cannot link for them.
include unwind/libc/cli/rules.mk

# For preinit.c.
$(BUILD)/uncoil: private LIBC_LIBRARIES += -Wl,--wrap=__libc_start_main
