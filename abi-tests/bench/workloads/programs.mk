# Builds the benchmarks' programs into the current directory. run.py calls it, with UNCOIL set to
# uncoil's build directory.
SOURCE := $(dir $(lastword $(MAKEFILE_LIST)))
HEADERS := $(wildcard $(SOURCE)*.h) $(SOURCE)programs.mk

APP_FUNCTIONS := 2048
STEPS := 100000
LIBRARIES := 300

# One set of objects serves as program and as plugin, so that both run the same instructions.
FLAGS := -O2 -std=c++17 -pthread -fPIC -fvisibility=hidden -ftls-model=initial-exec
OBJECTS := harness.o throws.o app.o traces.o threads.o jit.o libraries.o

.DELETE_ON_ERROR:

%.o: $(SOURCE)%.cc $(HEADERS)
	g++ $(FLAGS) -DAPP_FUNCTIONS=$(APP_FUNCTIONS) -c $< -o $@

workloads: $(OBJECTS)
	g++ -pthread $^ -o $@

static-peer: $(OBJECTS)
	g++ -pthread $^ -static-libstdc++ -o $@

static-uncoil: $(OBJECTS) $(UNCOIL)/libuncoil.so.1
	g++ -pthread $(OBJECTS) -static-libstdc++ -L$(UNCOIL) -Wl,-rpath,$(UNCOIL) -luncoil -o $@

sites: harness.o sites.o $(SOURCE)sites.S
	g++ -DSTEPS=$(STEPS) $^ -o $@

libcxx: $(SOURCE)harness.cc $(SOURCE)throws.cc $(HEADERS)
	clang++ -O2 -std=c++17 -stdlib=libc++ $(filter %.cc,$^) -o $@

panic: $(SOURCE)panic.rs
	MAKEFLAGS= rustc -O --edition 2021 $< -o $@

# The C++ runtime is loaded at start-up in `host`, and only with the plugins in `c-host`.
host: $(SOURCE)host.c
	gcc -O2 -rdynamic $< -Wl,--no-as-needed -lstdc++ -o $@

c-host: $(SOURCE)host.c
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
