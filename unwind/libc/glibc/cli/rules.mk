# The links through which `uncoil run` preloads. preload_path.c says why they are laid out so.
# They are relative, and are installed as they are.

PRELOAD_LINKS := $(BUILD)/preload-before-libclang_rt.asan
EMPTY_32 := $(if $(PLATFORM_NAMES_32),$(BUILD)/empty-32.so)

$(BUILD)/uncoil: | $(PRELOAD_LINKS) $(EMPTY_32)

$(BUILD)/empty-32.so: $(TOOLCHAIN)
	$(call say,LINK)
	$(CC) $(FLAGS_32) -shared -nostdlib -s -Wl,-z,noexecstack -xc /dev/null -o $@

# $(call preload_links,PLATFORM,TARGET). With no target, each leads to the file of its own name.
preload_links = mkdir -p $@.new/$(1)/drop-in && \
	ln -s ../../../$(or $(2),libgcc_s.so.1) $@.new/$(1)/drop-in/libgcc_s.so.1 && \
	$(foreach file,libuncoil.so.1 libuncoil-crash.so,ln -s ../../$(or $(2),$(file)) $@.new/$(1)/$(file) &&)

$(PRELOAD_LINKS): unwind/libc/glibc/cli/rules.mk
	rm -rf $@ $@.new
	$(foreach name,$(ARCH) $(OTHER_PLATFORM_NAMES),$(call preload_links,$(name))) \
	$(foreach name,$(PLATFORM_NAMES_32),$(call preload_links,$(name),empty-32.so)) mv $@.new $@
