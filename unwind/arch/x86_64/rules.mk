# What the build must know about x86-64.

# -fno-tree-slp-vectorize: a wide load of two words that were just stored stalls the CPU.
CODE_FLAGS += -fcf-protection=full -fno-tree-slp-vectorize

# Link-time optimisation would part its .symver lines from its symbols.
$(call objects,unwind/arch/x86_64/dropin/cpu_model.c): CODE_FLAGS += -fno-lto

# The version of what glibc had when it came to this CPU. glibc.map has it too.
DEFINES += -DFIRST_GLIBC_VERSION=GLIBC_2.2.5

# Its names in packages.
DEBIAN_ARCH := amd64
CONDA_PLATFORM := linux-64
# Older linkers warn of the notes on instruction sets, in the archives.
PORTABLE_FLAGS := -Wa,-mx86-used-note=no
