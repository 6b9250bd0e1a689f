# Installation and packages: see README.md here. The scripts take their settings from the environment.

.PHONY: install uninstall dist portable deb

SOURCE_DATE_EPOCH ?= $(shell { test -e .git && git log -1 --format=%ct 2>/dev/null; } || stat -c %Y Makefile)

install: all
install uninstall:
	$(call for_script,BUILD VERSION DESTDIR PREFIX BINDIR LIBDIR INCLUDEDIR DATADIR LLVM_HEADERS NONGNU_HEADERS) \
		sh unwind/package/install.sh $@

dist:
	$(call say,TAR,$(BUILD)/uncoil-$(VERSION).tar.gz)
	mkdir -p $(BUILD)
	$(call for_script,SOURCE_DATE_EPOCH) sh unwind/package/dist.sh $(BUILD)/uncoil-$(VERSION).tar.gz

portable: CFLAGS = -O2
portable:
	MAKE='$(MAKE)' $(call for_script,BUILD VERSION CFLAGS SOURCE_DATE_EPOCH ARCH TRIPLET CONDA_PLATFORM \
		PORTABLE_FLAGS) \
		sh unwind/package/portable.sh '$(PORTABLE_TOOLCHAIN)'

deb: all
	MAKE='$(MAKE)' $(call for_script,BUILD VERSION CC OBJCOPY READELF SOURCE_DATE_EPOCH TRIPLET DEBIAN_ARCH) \
		sh unwind/package/deb.sh
