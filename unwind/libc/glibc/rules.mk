# What the build must know about glibc.

# Before glibc 2.34, threads and dlopen were not in libc itself. It comes first, for the names that
# both have, or the drop-in would bring libpthread into every program.
LIBC_LIBRARIES := -lc -Wl,--push-state,--as-needed -lpthread -ldl -Wl,--pop-state

DEFINES += -DHAS_SYMBOL_VERSIONS

# What we link ourselves gets this object in another form, so that it loads on a glibc that lacks
# _dl_find_object.
FIND_OBJECT := $(call objects,unwind/libc/glibc/find_object.S)
FIND_OBJECT_UNVERSIONED := $(FIND_OBJECT:.S.o=.unversioned.o)
ONLY_IN_ARCHIVES := $(FIND_OBJECT)
NOT_IN_ARCHIVES := $(FIND_OBJECT_UNVERSIONED)

$(FIND_OBJECT_UNVERSIONED): unwind/libc/glibc/find_object.S $(FIND_OBJECT)
	$(call say,AS,$< (unversioned))
	$(if $(LINKER_IS_LLD),$(unversioned_for_lld),$(COMPILE) -DFIND_OBJECT_UNVERSIONED $< -o $@)
# lld refuses that form. It gets a script that shows it the name without a version, ahead of libc's,
# in a library that a weak reference does not make it keep.
unversioned_for_lld = echo 'void _dl_find_object(void) {}' | \
	$(CC) -xc - -shared -nostdlib -o $(@:.o=.so) && \
	echo 'INPUT(AS_NEEDED($(@F:.o=.so)) $(notdir $(FIND_OBJECT)))' >$@
LINKER_IS_LLD = $(shell $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--version 2>/dev/null | grep -w LLD)
