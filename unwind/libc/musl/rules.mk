# What the build must know about musl.

# Debian's musl-gcc does not ask for the index of the unwind tables.
LIBC_LIBRARIES := -Wl,--eh-frame-hdr

# musl cannot see a name that has no default version, so it could not relocate these.
dropin_sources := $(filter-out %/cpu_model.c,$(wildcard $(dropin_sources)))
