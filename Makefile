# `make` builds everything into build/. README.md lists the other targets.

# ---- Settings. CC, CPPFLAGS, LDFLAGS, AR and DESTDIR mean what they usually do.

BUILD ?= build
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
CFLAGS ?= -O2 -g
OBJCOPY ?= $(shell $(CC) -print-prog-name=objcopy)
READELF ?= readelf
PYTHON ?= python3
SYSTEM_HEADERS ?= /usr/include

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
# PLAIN_PRIVATE_NAMES: see unwind/package/private_names.h.
DEFINES := -D_GNU_SOURCE= -DPLAIN_PRIVATE_NAMES
COMPILE = $(CC) -I. -Iunwind/include $(DEFINES) $(CPPFLAGS) $(CFLAGS) $(CODE_FLAGS) -MMD -MP -c
LINK = $(CC) $(CFLAGS) $(CODE_FLAGS) $(LDFLAGS) -o $@ $(filter-out %.map,$^) $(LIBC_LIBRARIES)
# No start files: Debian's crti.o lacks the note for shadow stacks, and would strip it from ours.
LINK_SHARED = $(LINK) -shared -nostartfiles -static-libgcc \
	-Wl,-soname,$(@F) -Wl,-z,defs -Wl,--eh-frame-hdr $(VERSION_SCRIPTS)
# GDB must find only the local ones in .symtab: see unwind/jit/gdb_protocol.c. .dynsym is untouched.
KEEP_GDB_NAMES_LOCAL = $(OBJCOPY) --wildcard '--strip-symbol=__jit_debug_*@*' \
	'--strip-symbol=exported_*' $@
VERSION_SCRIPTS = $(foreach map,$(filter %.map,$^),-Wl,--version-script=$(map))

for_script = $(foreach name,$(1),$(name)='$(subst ','\'',$($(name)))')

# $(call parts,NAME...) is what those parts of unwind/sources.mk give a link: objects and version scripts.
files = $(wildcard $(foreach part,$(1),$($(part)_sources)))
objects = $(patsubst %,$(BUILD)/obj/%.o,$(sort $(1)))
parts = $(call objects,$(filter-out %.map,$(call files,$(1)))) $(filter %.map,$(call files,$(1)))

LIBGCC := $(BUILD)/obj/libgcc
TOOLCHAIN := $(BUILD)/obj/toolchain
.DEFAULT_GOAL := all

# ---- The platform: one folder for the CPU and one for the C library

# Giving a different compiler or flags rebuilds everything. Giving none, as in `sudo make install`,
# keeps what was built.
GIVEN := $(filter command environment,$(foreach name,CC CPPFLAGS CFLAGS LDFLAGS,$(origin $(name))))
BUILT_FOR := $(if $(GIVEN),,$(shell sed -n 's/^for //p' $(TOOLCHAIN) 2>/dev/null))
# Each folder in arch/ has the name of the macro that compilers define for its CPU. musl defines none.
ports = $(filter-out cli,$(notdir $(patsubst %/rules.mk,%,$(wildcard unwind/$(1)/*/rules.mk))))
macros = $(shell $(CC) $(CPPFLAGS) $(CFLAGS) $(1) -dM -E -xc /dev/null 2>/dev/null)
TARGET_MACROS := $(if $(BUILT_FOR),,$(call macros))
ARCH := $(or $(word 1,$(BUILT_FOR)),$(if $(word 2,$(filter __linux__ __LP64__,$(sort $(TARGET_MACROS)))),$\
	$(patsubst __%__,%,$(filter $(patsubst %,__%__,$(call ports,arch)),$(sort $(TARGET_MACROS))))))
LIBC := $(or $(word 2,$(BUILT_FOR)),$(if $(filter __GLIBC__,$(call macros,-include limits.h)),glibc,musl))
UNSUPPORTED := $(if $(ARCH),$(if $(filter $(LIBC),$(call ports,libc)),,uses another C library),$\
	$(if $(TARGET_MACROS),targets another CPU or OS,does not run or refuses the flags))
PLATFORM := unwind/arch/$(ARCH) unwind/libc/$(LIBC)
include unwind/sources.mk
# A CPU without a folder for the JIT builder goes without it.
jit_sources := $(if $(wildcard unwind/arch/$(ARCH)/jit),$(jit_sources))

# $(call runtime_and,NAME...) is the whole unwinder and those parts, for what is linked here. The C
# library's rules may give RUNTIME another form.
RUNTIME_OBJECTS := $(call parts,core trace jit throws)
RUNTIME := $(RUNTIME_OBJECTS)
runtime_and = $(RUNTIME) $(filter-out $(RUNTIME_OBJECTS),$(call parts,$(1)))
-include $(wildcard $(PLATFORM:%=%/rules.mk))

.PHONY: all runtime example clean test test-full sweep lint bench fuzz coverage \
	conformance conformance-report conformance-mutants always
.DELETE_ON_ERROR:

all: runtime $(addprefix $(BUILD)/,libuncoil-inspect.so libuncoil-inspect.a uncoil)
runtime: $(addprefix $(BUILD)/,libgcc_s.so.1 libuncoil.so libuncoil.a)

# ---- Objects

# All of them wait for this record of the compiler and its flags, so another platform is refused once.
$(TOOLCHAIN): export UNCOIL_TOOLCHAIN = for $(ARCH) $(LIBC) $(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS)
$(TOOLCHAIN): $(if $(GIVEN),always)
	$(if $(UNSUPPORTED),echo 'error: uncoil supports 64-bit Linux (CPUs: $(call ports,arch); C libraries:' \
		'$(call ports,libc)). The compiler $(firstword $(CC)) $(UNSUPPORTED).' >&2 && exit 1)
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

$(BUILD)/libgcc_s.so.1: $(RUNTIME) $(LIBGCC)/versions.map $(call parts,dropin shared) \
		$(LIBGCC)/jumps.o $(LIBGCC)/libgcc.a
	$(call say,LINK)
	$(LINK_SHARED)
	$(KEEP_GDB_NAMES_LOCAL)

# ---- libuncoil

$(BUILD)/libuncoil.so.1: $(RUNTIME) $(call parts,libuncoil shared)
	$(call say,LINK)
	$(LINK_SHARED)
	$(KEEP_GDB_NAMES_LOCAL)

$(BUILD)/uncoil-anchor.o: $(call parts,anchor)
	$(PARTIAL_LINK) $^ -o $@

# A linker script, which adds the anchor to the link.
$(BUILD)/libuncoil.so: $(BUILD)/uncoil-anchor.o $(BUILD)/libuncoil.so.1
	echo '/* GNU ld script */ INPUT($(^F))' >$@

# ---- Inspection and the command

# These open system libraries, whose headers are the same for every CPU and C library.
BORROWERS := $(call objects,unwind/tools/elf/codecs.c $(wildcard unwind/tools/lines/*.c))
$(BORROWERS): private CODE_FLAGS += -idirafter $(SYSTEM_HEADERS)
$(BORROWERS): | $(BUILD)/obj/has-system-headers
$(BUILD)/obj/has-system-headers: | runtime
	headers= packages=; \
	for need in elfutils/libdw.h:libdw-dev lzma.h:liblzma-dev zlib.h:zlib1g-dev zstd.h:libzstd-dev; do \
		echo "#include <$${need%:*}>" | $(CC) $(CPPFLAGS) $(CFLAGS) -idirafter $(SYSTEM_HEADERS) -E -xc - \
			>/dev/null 2>&1 || { headers="$$headers <$${need%:*}>" packages="$$packages $${need#*:}"; }; \
	done; \
	[ -z "$$headers" ] || { printf '%s\n' >&2 'The unwinder and its stand-ins are built, in $(BUILD)/.' \
		"The uncoil command and libuncoil-inspect are not: they need$$headers." \
		"On Debian, run: apt-get install$$packages"; exit 1; }
	touch $@

$(BUILD)/libuncoil-inspect.so.1: $(call parts,inspect shared_inspect) $(BUILD)/libuncoil.so.1
	$(call say,LINK)
	$(LINK_SHARED) '-Wl,-rpath,$$ORIGIN'

$(BUILD)/libuncoil-inspect.so: $(BUILD)/libuncoil-inspect.so.1
	ln -sf $(<F) $@

$(BUILD)/uncoil: $(call runtime_and,command inspect psabi_cfa)
	$(call say,LINK)
	$(LINK)

-include $(wildcard $(PLATFORM:%=%/cli/rules.mk))

# What `uncoil throws` preloads, to show the stack of a crash.
all: $(BUILD)/libuncoil-crash.so
$(BUILD)/libuncoil-crash.so: $(or $(CRASH_OBJECTS),$(call parts,crash))
	$(call say,LINK)
	$(LINK_SHARED)

include $(addprefix unwind/package/,archives.mk stand_ins.mk packages.mk)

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
	$(PYTHON) abi-tests/fuzz/oracle/sweep.py --build $(BUILD) $(SWEEP_ARGS)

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
