# The links through which `uncoil run` preloads. They are relative, and are installed as they are.
# The C library's rules name their directory, PRELOAD_LINKS, and give the platforms that lead to
# uncoil, OWN_PLATFORMS. Those in EMPTY_PLATFORMS, and the 32-bit ones, lead to an empty library.

$(BUILD)/uncoil: | $(PRELOAD_LINKS) $(if $(EMPTY_PLATFORMS),$(BUILD)/empty.so) \
	$(if $(PLATFORM_NAMES_32),$(BUILD)/empty-32.so)

$(BUILD)/empty.so $(BUILD)/empty-32.so: $(TOOLCHAIN)
	$(call say,LINK)
	$(CC) $(if $(filter %-32.so,$@),$(FLAGS_32)) -shared -nostdlib -s -Wl,-z,noexecstack -xc /dev/null -o $@

# $(call preload_links,PLATFORM,TARGET). With no target, each leads to the file of its own name.
preload_links = mkdir -p $@.new/$(1)/drop-in && \
	ln -s ../../../$(or $(2),libgcc_s.so.1) $@.new/$(1)/drop-in/libgcc_s.so.1 && \
	$(foreach file,libuncoil.so.1 libuncoil-crash.so,ln -s ../../$(or $(2),$(file)) $@.new/$(1)/$(file) &&)

$(PRELOAD_LINKS): unwind/libc/cli/rules.mk
	rm -rf $@ $@.new
	$(foreach name,$(OWN_PLATFORMS),$(call preload_links,$(name))) \
	$(foreach name,$(EMPTY_PLATFORMS),$(call preload_links,$(name),empty.so)) \
	$(foreach name,$(PLATFORM_NAMES_32),$(call preload_links,$(name),empty-32.so)) mv $@.new $@
