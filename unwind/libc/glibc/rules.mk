# What the build must know about glibc.

# Before glibc 2.34, threads and dlopen were not in libc itself. It comes first, for the names that
# both have, or the drop-in would bring libpthread into every program.
LIBC_LIBRARIES := -lc -Wl,--push-state,--as-needed -lpthread -ldl -Wl,--pop-state

# The name that packages are made for. A C library without one has none.
TRIPLET := $(ARCH)-linux-gnu

SHARED_LIBGCC := -l:libgcc_s.so.1

DEFINES += -DHAS_SYMBOL_VERSIONS

# The unwinder's weak references are to functions that an older glibc lacks, or has in another file.
# With a version, even a weak one would keep a library from loading there. So what is linked here
# asks for `name@`, which has none. lld refuses that form. It gets a script that shows it the newest
# of them without a version, ahead of libc's, in a library that a weak reference does not make it keep.
RUNTIME := $(BUILD)/obj/runtime.o
$(RUNTIME): $(RUNTIME_OBJECTS)
	$(call say,LINK)
	$(PARTIAL_LINK) $^ -o $@.versioned
	$(READELF) -W --syms $@.versioned | \
		awk '$$5 == "WEAK" && $$6 == "DEFAULT" && $$7 == "UND" { print $$8, $$8 "@" }' >$@.names
	$(if $(LINKER_IS_LLD),$(unversioned_for_lld),$(OBJCOPY) --redefine-syms=$@.names $@.versioned $@)
unversioned_for_lld = echo 'void _dl_find_object(void) {}' | $(CC) -xc - -shared -nostdlib -o $@.so && \
	echo 'INPUT(AS_NEEDED($(@F).so) $(@F).versioned)' >$@

# A child on an older glibc gets the crash library too, and has these in other files.
CRASH_IMPORTS := dlsym pthread_key_create pthread_getspecific pthread_setspecific
$(BUILD)/libuncoil-crash.so: private LIBC_LIBRARIES = -Wl,--no-as-needed -l:libdl.so.2 -l:libpthread.so.0 -lc
$(BUILD)/libuncoil-crash.so: private LINK_SHARED += -Wl,-z,undefs
$(BUILD)/obj/crash.o: $(call parts,crash)
	$(PARTIAL_LINK) $^ -o $@
	$(if $(LINKER_IS_LLD),,$(OBJCOPY) $(foreach name,$(CRASH_IMPORTS),--redefine-sym=$(name)=$(name)@) $@)
CRASH_OBJECTS := $(BUILD)/obj/crash.o

LINKER_IS_LLD = $(shell $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--version 2>/dev/null | grep -w LLD)
