# `make` builds everything into build/. README.md lists the other targets.

# ---- Settings. CC, CPPFLAGS, LDFLAGS, AR and DESTDIR mean what they usually do.

BUILD ?= build
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
CFLAGS ?= -O2 -g
OBJCOPY ?= objcopy
READELF ?= readelf
PYTHON ?= python3

VERSION := $(shell sed -n 's/^.define UNCOIL_VERSION "\(.*\)"/\1/p' unwind/include/uncoil.h)

# $(call say,VERB) is the one line that a step prints. V=1 shows its commands instead, and -s nothing.
ifneq ($(V),1)
.SILENT:
say = $(if $(findstring s,$(firstword -$(MAKEFLAGS))),,printf '  %-5s %s\n' $(1) '$(or $(2),$@)')
endif

WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wmissing-prototypes -Wstrict-prototypes \
	-Wundef -Wvla $(if $(WERROR),-Werror)
# -fno-plt: the first call may come on a small signal stack, which lazy binding would overflow.
CODE_FLAGS := -fPIC -fno-plt -fvisibility=hidden -fasynchronous-unwind-tables
COMPILE = $(CC) -I. -Iunwind/include -D_GNU_SOURCE= $(CPPFLAGS) $(CFLAGS) $(CODE_FLAGS) -MMD -MP -c
LINK = $(CC) $(CFLAGS) $(CODE_FLAGS) $(LDFLAGS) -o $@ $(filter-out %.map,$^) $(LIBC_LIBRARIES)
# No start files: Debian's crti.o lacks the note for shadow stacks, and would strip it from ours.
LINK_SHARED = $(LINK) -shared -nostartfiles -static-libgcc \
	-Wl,-soname,$(@F) -Wl,-z,defs -Wl,--eh-frame-hdr $(VERSION_SCRIPTS)
# GDB must find only the local ones in .symtab: see unwind/jit/gdb_protocol.c. .dynsym is untouched.
KEEP_GDB_NAMES_LOCAL = $(OBJCOPY) --wildcard '--strip-symbol=__jit_debug_*@*' $@
VERSION_SCRIPTS = $(foreach map,$(filter %.map,$^),-Wl,--version-script=$(map))

objects = $(patsubst %,$(BUILD)/obj/%.o,$(sort $(1)))
sources = $(foreach folder,$(1),$(wildcard $(folder)/*.c $(folder)/*.S))

LIBGCC := $(BUILD)/obj/libgcc
TOOLCHAIN := $(BUILD)/obj/toolchain
.DEFAULT_GOAL := all

# ---- The platform: one folder for the CPU and one for the C library

ARCH := $(firstword $(subst -, ,$(shell $(CC) $(CFLAGS) -dumpmachine)))
# musl defines no macro of its own, and musl-gcc reports the target of the GCC that it wraps.
LIBC := $(if $(shell $(CC) $(CPPFLAGS) $(CFLAGS) -include limits.h -dM -E -xc /dev/null 2>/dev/null | \
	grep -w __GLIBC__),glibc,musl)
PLATFORM := unwind/arch/$(ARCH) unwind/libc/$(LIBC)
# Sources that differ from one library to the next.
PER_LIBRARY := compat/cfa/get_cfa.S
-include $(wildcard $(PLATFORM:%=%/rules.mk))

UNWINDER_OBJECTS := $(call objects,$(filter-out $(PER_LIBRARY),$(call sources,unwind/core/* \
	personality/* compat/cfa compat/libgcc compat/solaris unwind/jit unwind/trace unwind/throws \
	$(PLATFORM) $(PLATFORM:%=%/jit) $(PLATFORM:%=%/trace) $(PLATFORM:%=%/throws))))
# The inspection library has its own copies of the pure readers.
INSPECT_OBJECTS := $(call objects,$(call sources,unwind/tools/elf unwind/tools/lines \
	unwind/tools/process $(PLATFORM:%=%/tools) unwind/core/dwarf) \
	$(addprefix unwind/core/base/,escape.c format.c system.c) \
	personality/lsda/lsda.c unwind/arch/$(ARCH)/code_bytes.c)
COMMAND_OBJECTS := $(call objects,$(call sources,unwind/tools/cli unwind/tools/cli/*))
DROPIN_OBJECTS := $(call objects,$(call sources,$(PLATFORM:%=%/dropin)))
GET_CFA = $(BUILD)/obj/compat/cfa/get_cfa.$(1).o

.PHONY: all example clean test test-full sweep lint bench fuzz coverage \
	conformance conformance-report conformance-mutants always
.DELETE_ON_ERROR:

all: $(addprefix $(BUILD)/,libgcc_s.so.1 libuncoil.so libuncoil.a \
	libuncoil-inspect.so libuncoil-inspect.a uncoil)

# ---- Objects

# All of them wait for this record of the compiler and its flags, so another platform is refused
# once. Giving different ones rebuilds everything; giving none, as in `sudo make install`, does not.
GIVEN := $(filter command environment,$(foreach name,CC CPPFLAGS CFLAGS LDFLAGS,$(origin $(name))))
$(TOOLCHAIN): export UNCOIL_TOOLCHAIN = $(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)
$(TOOLCHAIN): $(if $(GIVEN),always)
	$(CC) $(CPPFLAGS) $(CFLAGS) -w -Wfatal-errors -E unwind/core/base/compiler.h >/dev/null
	mkdir -p $(@D)
	echo "$$UNCOIL_TOOLCHAIN" | cmp -s - $@ || echo "$$UNCOIL_TOOLCHAIN" >$@

$(BUILD)/obj/%.c.o: %.c $(TOOLCHAIN)
	mkdir -p $(@D)
	$(call say,CC,$<)
	$(COMPILE) -std=gnu11 $(WARNINGS) $< -o $@

$(BUILD)/obj/%.S.o: %.S $(TOOLCHAIN)
	mkdir -p $(@D)
	$(call say,AS,$<)
	$(COMPILE) $< -o $@

$(foreach library,dropin shared archive,$(call GET_CFA,$(library))): $(call GET_CFA,%): \
		compat/cfa/get_cfa.S $(TOOLCHAIN)
	mkdir -p $(@D)
	$(call say,AS,$< ($*))
	$(COMPILE) -DFOR_$* $< -o $@

# Link-time optimisation would part its .symver lines from its symbols.
$(call objects,unwind/jit/gdb_protocol.c): CODE_FLAGS += -fno-lto

-include $(wildcard $(addprefix $(BUILD)/obj/,*/*.d */*/*.d */*/*/*.d */*/*/*/*.d */*/*/*/*/*.d))

# ---- The drop-in

$(LIBGCC)/libgcc.a: compat/libgcc/libgcc_exports.sh unwind/core/base/assembly.h $(TOOLCHAIN)
	$(call say,GEN)
	AR="$(AR)" OBJCOPY="$(OBJCOPY)" READELF="$(READELF)" sh $< $(LIBGCC) $(CC)

$(LIBGCC)/versions.map: $(LIBGCC)/libgcc.a ;

$(LIBGCC)/jumps.o: $(LIBGCC)/libgcc.a
	$(COMPILE) $(LIBGCC)/jumps.S -o $@

$(BUILD)/libgcc_s.so.1: $(UNWINDER_OBJECTS) $(call GET_CFA,dropin) $(FIND_OBJECT_UNVERSIONED) \
		$(DROPIN_OBJECTS) $(LIBGCC)/jumps.o $(LIBGCC)/libgcc.a $(LIBGCC)/versions.map unwind/package/own.map \
		$(EXECINFO)
	$(call say,LINK)
	$(LINK_SHARED)
	$(KEEP_GDB_NAMES_LOCAL)

# ---- libuncoil: each of its two names is a linker script that adds the anchor

$(BUILD)/libuncoil.so.1: $(UNWINDER_OBJECTS) $(call GET_CFA,shared) $(FIND_OBJECT_UNVERSIONED) \
		compat/libgcc/unwinder.map unwind/package/own.map $(EXECINFO)
	$(call say,LINK)
	$(LINK_SHARED)
	$(KEEP_GDB_NAMES_LOCAL)

# One member, so that the linker takes all of it or none, with only the public names left global.
# backtrace is another, which a program takes only if it calls that.
# mold 1.10 crashes on the partial link.
PUBLIC_NAMES := uncoil_* _Unwind_* _SUNW_Unwind_* __register_frame* __deregister_frame* \
	__unw_* __gcc_personality_v0 _.stapsdt.base
define archive
	$(call say,AR)
	$(CC) $(CFLAGS) $(CODE_FLAGS) $(filter-out %=mold,$(filter -fuse-ld=%,$(LDFLAGS))) $(NO_LTO_OUTPUT) \
		-r -nostdlib $(filter-out $(EXECINFO_MEMBER),$^) -o $(BUILD)/obj/$(@F:.a=.o)
	$(OBJCOPY) --wildcard $(PUBLIC_NAMES:%='--keep-global-symbol=%') \
		'--strip-symbol=__jit_debug_*@*' $(BUILD)/obj/$(@F:.a=.o)
	rm -f $@
	$(AR) rcs $@ $(BUILD)/obj/$(@F:.a=.o) $(filter $(EXECINFO_MEMBER),$^)
endef
NO_LTO_OUTPUT = $(if $(filter -flto%,$(CC) $(CFLAGS)),$(shell \
	$(CC) -flinker-output=nolto-rel -E -xc /dev/null >/dev/null 2>&1 && echo -flinker-output=nolto-rel))

$(BUILD)/libuncoil-core.a: $(UNWINDER_OBJECTS) $(call GET_CFA,archive) $(FIND_OBJECT) \
		$(call objects,$(call sources,unwind/jit/archive)) $(EXECINFO_MEMBER)
	$(archive)

$(BUILD)/uncoil-anchor.o: $(call objects,unwind/package/anchor.S)
	cp $< $@

$(BUILD)/libuncoil.so: $(BUILD)/uncoil-anchor.o $(BUILD)/libuncoil.so.1
$(BUILD)/libuncoil.a: $(BUILD)/uncoil-anchor.o $(BUILD)/libuncoil-core.a
$(BUILD)/libuncoil.so $(BUILD)/libuncoil.a:
	echo '/* GNU ld script */ INPUT($(^F))' >$@

# ---- Inspection and the command

$(BUILD)/obj/inspect.map:
	mkdir -p $(@D)
	echo 'UNCOIL_1 { global: uncoil_*; local: *; };' >$@

$(BUILD)/libuncoil-inspect.so.1: $(INSPECT_OBJECTS) $(BUILD)/libuncoil.so.1 \
		$(BUILD)/obj/inspect.map
	$(call say,LINK)
	$(LINK_SHARED) '-Wl,-rpath,$$ORIGIN'

$(BUILD)/libuncoil-inspect.so: $(BUILD)/libuncoil-inspect.so.1
	ln -sf $(<F) $@

$(BUILD)/libuncoil-inspect.a: $(INSPECT_OBJECTS)
	$(archive)

$(BUILD)/uncoil: $(sort $(COMMAND_OBJECTS) $(INSPECT_OBJECTS) $(UNWINDER_OBJECTS)) \
		$(call GET_CFA,archive) $(FIND_OBJECT_UNVERSIONED)
	$(call say,LINK)
	$(LINK)

-include $(wildcard compat/*/rules.mk)
include unwind/package/packages.mk

# ---- Checks and measurements

$(BUILD)/example: unwind/examples/throw.cc $(TOOLCHAIN)
	$(call say,CXX,$<)
	$(CXX) -O2 -std=c++17 $< -o $@

example: all $(BUILD)/example
	printf 'libgcc_s: ' && $(BUILD)/example
	printf 'uncoil:   ' && $(BUILD)/uncoil run --strict $(BUILD)/example

test: all
	abi-tests/support/run-lit.sh $(BUILD) $(LIT_ARGS)

test-full: all
	abi-tests/support/run-lit.sh $(BUILD) --param full=1 $(LIT_ARGS)

sweep: all
	abi-tests/fuzz/oracle/run.sh $(BUILD) $(SWEEP_ARGS)

lint:
	.ci/lint

bench: all
	$(PYTHON) abi-tests/bench/run.py --build $(BUILD) $(BENCH_ARGS)

fuzz:
	$(PYTHON) abi-tests/fuzz/run.py --build $(BUILD) $(FUZZ_ARGS)

coverage:
	$(PYTHON) abi-tests/support/coverage/run.py --build $(BUILD) $(COVERAGE_ARGS)

conformance: $(if $(UNWINDER),,all)
	$(PYTHON) abi-tests/conformance/grade.py --build $(BUILD) $(UNWINDER)

conformance-report: all
	$(PYTHON) abi-tests/conformance/report.py --build $(BUILD)

conformance-mutants: all
	$(PYTHON) abi-tests/conformance/mutants.py --build $(BUILD)

clean:
	rm -rf $(BUILD)
