# Libraries with the names of other unwinders. Each has a directory of its own, so that nothing
# links or loads it unasked.

STAND_IN_MEMBERS := $(call member,core-gcc-cfa) $(OPTIONAL_MEMBERS)
LLVM_HEADERS := $(wildcard $(llvm_headers))
NONGNU_HEADERS := $(wildcard $(nongnu_headers))

runtime: $(addprefix $(BUILD)/,static/libgcc_eh.a $(addprefix llvm/,libunwind.a libunwind.so include) \
	$(addprefix libunwind/,libunwind.a libunwind.so include))

# ---- GCC's

# As in GCC's, every name is hidden, so that a library which takes it exports no unwinder. A partial
# link keeps the narrowest visibility that any object gives a name.
$(BUILD)/obj/members/hidden/%.o: $(BUILD)/obj/members/%.o
	mkdir -p $(@D)
	$(READELF) -W --syms $< | awk 'BEGIN { print "#include \"unwind/core/base/assembly.h\"" } \
		$$5 ~ /GLOBAL|WEAK/ && $$(NF - 1) != "UND" { print ".globl " $$NF "; .hidden " $$NF }' | \
		$(CC) -I. $(CPPFLAGS) $(CFLAGS) $(CODE_FLAGS) -c -x assembler-with-cpp - -o $@.names
	$(PARTIAL_LINK) $< $@.names -o $@

# GCC's has more than the unwinder, such as emulated thread-local storage, and so must this.
$(BUILD)/static/libgcc_eh.a: $(subst /members/,/members/hidden/,$(STAND_IN_MEMBERS)) $(LIBGCC)/libgcc.a
	$(archive)
	$(AR) rsD $@ $(LIBGCC)/not-unwinder/*.o

# ---- LLVM's

$(BUILD)/llvm/libunwind.a: $(STAND_IN_MEMBERS) $(BACKTRACE_MEMBER) $(call member,llvm)
	$(archive)

$(BUILD)/llvm/libunwind.so.1: $(call runtime_and,gcc_cfa unw llvm) unwind/package/unversioned.map
	mkdir -p $(@D)
	$(call say,LINK)
	$(LINK_SHARED)
	$(KEEP_GDB_NAMES_LOCAL)

# ---- nongnu's

$(BUILD)/libunwind/libunwind.a: $(STAND_IN_MEMBERS) $(call member,nongnu)
	$(archive)

# The run path leads to this link and not to its directory, where the drop-in is too.
$(BUILD)/libunwind/libuncoil.so.1: | $(BUILD)/libuncoil.so.1
	mkdir -p $(@D)
	ln -sf ../$(@F) $@

# libgcc_s.so.1 is needed ahead of libuncoil.so.1, so that _Unwind_* bind to it in every scope.
$(BUILD)/libunwind/libunwind.so.8: $(call parts,unw nongnu) compat/libunwind/unversioned.map | \
		$(BUILD)/libunwind/libuncoil.so.1
	$(call say,LINK)
	$(LINK_SHARED) '-Wl,-rpath,$$ORIGIN' -Wl,-z,now -Wl,--no-as-needed $(SHARED_LIBGCC) \
		$(BUILD)/libuncoil.so.1

# ---- What a compiler needs of both

$(BUILD)/llvm/libunwind.so: $(BUILD)/llvm/libunwind.so.1
$(BUILD)/libunwind/libunwind.so: $(BUILD)/libunwind/libunwind.so.8
$(BUILD)/llvm/libunwind.so $(BUILD)/libunwind/libunwind.so:
	ln -sf $(<F) $@

$(BUILD)/llvm/include: $(LLVM_HEADERS)
$(BUILD)/libunwind/include: $(NONGNU_HEADERS)
$(BUILD)/llvm/include $(BUILD)/libunwind/include:
	rm -rf $@
	mkdir -p $@
	for header in $^; do cp -L $$header $@; done
