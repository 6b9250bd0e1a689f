# Builds the benchmarks' programs into the current directory. runner.py calls it, with UNCOIL set to
# uncoil's build directory, and with smaller sizes for --small.
HERE := $(dir $(lastword $(MAKEFILE_LIST)))
SOURCE := $(HERE)workloads/
HEADERS := $(wildcard $(SOURCE)*.h)

APP_FUNCTIONS := 2048
STEPS := 100000
LIBRARIES := 300
# Divides the sizes that are part of a program's name.
SHRINK := 1
shrunk = $$((($(1) + $(SHRINK) - 1) / $(SHRINK)))
OPTIMIZE := -O2

# One set of objects serves as program and as plugin, so that both run the same instructions.
FLAGS := $(OPTIMIZE) -std=c++17 -pthread -fPIC -fvisibility=hidden -ftls-model=initial-exec \
	-DAPP_FUNCTIONS=$(APP_FUNCTIONS)
THROWING := harness throws requests app traces threads
OBJECTS := $(addsuffix .o,$(THROWING) error_values footprint frame_pointers jit libraries profiled)

.DELETE_ON_ERROR:
.SECONDARY:

%.o: $(SOURCE)%.cc $(HEADERS)
	g++ $(FLAGS) -c $< -o $@

frame_pointers.o: FLAGS += -fno-omit-frame-pointer

%.libcxx.o: $(SOURCE)%.cc $(HEADERS)
	clang++ -stdlib=libc++ $(FLAGS) -c $< -o $@

workloads: $(OBJECTS)
	g++ -pthread $^ -o $@

libcxx: $(THROWING:=.libcxx.o)
	clang++ -stdlib=libc++ -pthread $^ -o $@

sites: harness.o sites.o $(SOURCE)sites.S
	g++ -DSTEPS=$(STEPS) $^ -o $@

RUSTC = MAKEFLAGS= rustc -O --edition 2021 $< -o $@
panic: $(SOURCE)panic.rs
	$(RUSTC)

# ---- Stripped, with a C++ runtime of their own that a preloaded uncoil cannot recognise

REQUEST := harness.o requests.o
own-runtime: $(REQUEST)
	g++ -s -pthread $^ -static-libstdc++ -o $@

own-libcxx: $(REQUEST:.o=.libcxx.o)
	clang++ -s -pthread $^ -stdlib=libc++ -static-libstdc++ -o $@

wheel.so: $(REQUEST)
	g++ -s -pthread $^ -shared -static-libstdc++ -Wl,--exclude-libs,ALL -o $@

# ---- Static and stripped. One -L puts uncoil in place of the toolchain's unwinder.

gcc-static gcc-static-uncoil: $(REQUEST)
	g++ -s -pthread $(REQUEST) -static $(STAND_IN) -o $@

llvm-static llvm-static-uncoil: $(REQUEST:.o=.libcxx.o)
	clang++ -s -pthread $(filter %.o,$^) -stdlib=libc++ --rtlib=compiler-rt --unwindlib=libunwind \
		-static-libgcc -static-libstdc++ $(STAND_IN) -o $@

panic-static panic-static-uncoil: $(SOURCE)panic.rs
	$(RUSTC) -C strip=symbols -C target-feature=+crt-static $(STAND_IN)

%-uncoil: STAND_IN = $(addprefix -L,$(dir $(filter %.a,$^)))
gcc-static-uncoil panic-static-uncoil: $(UNCOIL)/static/libgcc_eh.a
llvm-static-uncoil: $(UNCOIL)/llvm/libunwind.a

# ---- Linked with uncoil

# A run path to uncoil's own directory would lead to the drop-in too.
WITH_UNCOIL = -L$(UNCOIL) '-Wl,-rpath,$$ORIGIN' -luncoil
libuncoil.so.1: $(UNCOIL)/libuncoil.so.1
	cp $< $@

linked: $(OBJECTS) libuncoil.so.1
	g++ -pthread $(OBJECTS) $(WITH_UNCOIL) -o $@

static-peer: $(OBJECTS)
	g++ -pthread $^ -static-libstdc++ -o $@

static-uncoil: $(OBJECTS) libuncoil.so.1
	g++ -pthread $(OBJECTS) -static-libstdc++ $(WITH_UNCOIL) -o $@

# In uncoil's own directory, rustc's -lgcc_s would find the drop-in.
panic-uncoil: $(SOURCE)panic.rs libuncoil.so.1
	cp $(UNCOIL)/libuncoil.so $(UNCOIL)/*.o .
	$(RUSTC) -L. -luncoil '-Clink-arg=-Wl,-rpath,$$ORIGIN'

jit-scale: $(HERE)../jit/scale.cc libuncoil.so.1
	g++ -O2 -I$(HERE)../../unwind/include -I$(HERE)../support $< $(WITH_UNCOIL) -o $@

# ---- Plugins. The host is in C, so the C++ runtime too is opened late.

host: $(SOURCE)host.c
	gcc -O2 -rdynamic $< -o $@

plugin.so hop.so: ID := -Wl,--build-id
plugin-no-id.so hop-no-id.so: ID := -Wl,--build-id=none
plugin.so plugin-no-id.so: $(OBJECTS)
hop.so hop-no-id.so: hop.o
plugin.so plugin-no-id.so hop.so hop-no-id.so:
	g++ -shared -pthread $(ID) $^ -o $@

%-copies: %.so
	rm -rf $@ && mkdir $@
	tee $$(seq -f $@/%g.so 2 $(LIBRARIES)) <$< >$@/1.so

# ---- Large programs, named for their size

# A program that needs that many libraries. All but the first 100 need those 100, but only once the
# program is linked, since ld would take many minutes to follow them.
LEAVES = $(call shrunk,100)
copy_to_libraries = seq -f $@.d/lib%g.so $(2) $(call shrunk,$*) | \
	xargs -n 500 sh -c 'tee "$$@" <$@.d/$(1) >/dev/null' tee
needs-%: harness.o requests.o
	rm -rf $@.d && mkdir $@.d
	gcc -shared -nostdlib -xc /dev/null -o $@.d/leaf
	$(call copy_to_libraries,leaf,1)
	g++ -pthread $^ -o $@ -L$@.d '-Wl,--no-as-needed,--disable-new-dtags,-rpath,$$ORIGIN/$@.d' \
		$$(seq -f -l%g $(call shrunk,$*))
	gcc -shared -nostdlib -xc /dev/null -o $@.d/user -L$@.d -Wl,--no-as-needed \
		$$(seq -f -l%g $(LEAVES))
	$(call copy_to_libraries,user,$$(($(LEAVES) + 1)))

# compiler-rt's start file registers the program's whole table before main.
compiler-rt-%: $(SOURCE)idle_functions.S
	gcc -c -DFUNCTIONS=$(call shrunk,$*) $< -o $@.o
	clang --rtlib=compiler-rt --unwindlib=libgcc $@.o -o $@
	rm $@.o

tableless-%: $(SOURCE)exiting_threads.c
	gcc -O2 -pthread -DMEGABYTES=\"$(call shrunk,$*)\" $< -o $@
	strip -R .eh_frame -R .eh_frame_hdr $@

# ---- Real software, built as its users would build it

DRIVER = g++ $(OPTIMIZE) -std=c++20 -pthread $(filter-out %.h,$^) -o $@
DRIVER_HEADERS := $(SOURCE)harness.h $(SOURCE)chain.h

stoi json asio: %: $(HERE)software/%.cc harness.o $(DRIVER_HEADERS)
	$(DRIVER)

coroutine2: $(HERE)software/coroutine2.cc harness.o $(DRIVER_HEADERS)
	$(DRIVER) -lboost_context

# It runs on the C++ runtime that came with it, which is newer than the linker's.
duckdb: $(HERE)software/duckdb.cc harness.o $(DRIVER_HEADERS)
	$(DRIVER) $(DUCKDB)/lib/libduckdb.so -Wl,-rpath,$(DUCKDB)/lib,--allow-shlib-undefined

prices.%.so: $(HERE)software/prices.cc $(DRIVER_HEADERS)
	$(DRIVER) -shared -fPIC -fvisibility=hidden -I$(PYTHON_INCLUDE) -Wl,--build-id=none
