# The static libraries. Each part is linked into one member, so that a program gets all of it or none.
# The core is never split between two unwinders, and brings the anchor and its constructors along.

member = $(1:%=$(BUILD)/obj/members/uncoil-%.o)
OPTIONAL_MEMBERS := $(call member,trace $(if $(jit_sources),jit) throws)
BACKTRACE_MEMBER := $(if $(call files,static_backtrace),$(call member,backtrace))

$(call member,core): $(call parts,core static psabi_cfa)
$(call member,core-gcc-cfa): $(call parts,core static gcc_cfa)
$(call member,bait): $(call parts,bait)
$(call member,trace): $(call parts,trace)
$(call member,jit): $(call parts,jit)
$(call member,throws): $(call parts,throws)
$(call member,backtrace): $(call parts,static_backtrace)
$(call member,inspect): $(call parts,inspect)
$(call member,llvm): $(call parts,unw llvm)
$(call member,nongnu): $(call parts,unw nongnu)
# These have their own copies of some of the core's files, and use only its public names.
$(call member,inspect llvm nongnu): KEEP_TO_ITSELF := --localize-hidden

$(call member,%):
	mkdir -p $(@D)
	$(call say,LINK)
	$(PARTIAL_LINK) $^ -o $@
	$(KEEP_GDB_NAMES_LOCAL) $(KEEP_TO_ITSELF)

# mold 1.10 crashes on a partial link.
PARTIAL_LINK = $(CC) $(CFLAGS) $(CODE_FLAGS) $(filter-out %=mold,$(filter -fuse-ld=%,$(LDFLAGS))) \
	$(NO_LTO_OUTPUT) -r -nostdlib
NO_LTO_OUTPUT = $(if $(filter -flto%,$(CC) $(CFLAGS)),$(shell \
	$(CC) -flinker-output=nolto-rel -E -xc /dev/null >/dev/null 2>&1 && echo -flinker-output=nolto-rel))

define archive
	mkdir -p $(@D)
	$(call say,AR)
	$(call for_script,AR OBJCOPY READELF) sh unwind/package/archive.sh $@ $(filter %.o,$^)
endef

$(BUILD)/libuncoil.a: $(call member,bait core) $(OPTIONAL_MEMBERS) $(BACKTRACE_MEMBER)
	$(archive)

$(BUILD)/private_names.h: $(call parts,core static gcc_cfa psabi_cfa trace jit throws unw llvm nongnu \
		static_backtrace shared inspect) unwind/package/private_names.sh
	$(call for_script,READELF) sh unwind/package/private_names.sh $(filter %.o,$^) >$@

.PHONY: private-names
private-names: $(BUILD)/private_names.h
	cp $< unwind/package

$(BUILD)/libuncoil-inspect.a: $(call member,inspect)
	$(archive)
