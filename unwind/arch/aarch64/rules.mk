# What the build must know about AArch64.

# -mno-outline-atomics: those helpers bring a constructor, and on Debian 12 no note for branch targets.
CODE_FLAGS += -mbranch-protection=standard -mno-outline-atomics

# The version of what glibc had when it came to this CPU. glibc.map has it too.
DEFINES += -DFIRST_GLIBC_VERSION=GLIBC_2.17

# Its names in packages.
DEBIAN_ARCH := arm64
CONDA_PLATFORM := linux-aarch64
