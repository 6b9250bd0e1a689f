# libunwind.so.8, in a directory of its own so that nothing loads it unasked.

LIBUNWIND_OBJECTS := $(call objects,$(call sources,compat/libunwind))

all: $(BUILD)/libunwind/libunwind.so.8

# The run path leads to this link and not to its directory, where the drop-in is too.
$(BUILD)/libunwind/libuncoil.so.1: | $(BUILD)/libuncoil.so.1
	mkdir -p $(@D)
	ln -sf ../$(@F) $@

# libgcc_s.so.1 is needed ahead of libuncoil.so.1, so that _Unwind_* bind to it in every scope.
$(BUILD)/libunwind/libunwind.so.8: $(LIBUNWIND_OBJECTS) $(call objects,unwind/core/base/system.c) \
		compat/libunwind/unversioned.map | $(BUILD)/libunwind/libuncoil.so.1
	$(call say,LINK)
	$(LINK_SHARED) '-Wl,-rpath,$$ORIGIN' -Wl,-z,now -Wl,--no-as-needed -l:libgcc_s.so.1 \
		$(BUILD)/libuncoil.so.1
