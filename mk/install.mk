# Installing, by hand and as a Debian package. Neither grants any privilege: see docs/install.md.
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
DOCDIR ?= $(DATADIR)/doc/gpu-overlay
BASH_COMPLETION_DIR ?= $(DATADIR)/bash-completion/completions
ZSH_COMPLETION_DIR ?= $(DATADIR)/zsh/site-functions
FISH_COMPLETION_DIR ?= $(DATADIR)/fish/vendor_completions.d

MANUAL := $(BUILD)/manual

$(BUILD)/write-manual: $(MANUAL_SOURCES:%.c=$(BUILD)/%.o) $(ARCHIVE)
	$(call link,libutf8proc)

$(MANUAL)/config.example: $(BUILD)/write-manual packaging/gpu-overlay-capture.1
	$(call say,GEN)
	@rm -rf $(@D) && mkdir $(@D)
	@cp packaging/gpu-overlay-capture.1 $(@D)
	cd $(@D) && ../write-manual

# Built with the rest, so that `sudo make install` leaves nothing of root's in the build folder.
all test-programs: $(MANUAL)/config.example

.PHONY: install uninstall deb test-install
install: all
	install -D -m 755 -t "$(DESTDIR)$(BINDIR)" $(PROGRAMS)
	install -D -m 644 -t "$(DESTDIR)$(MANDIR)/man1" $(MANUAL)/*.1
	install -D -m 644 -t "$(DESTDIR)$(MANDIR)/man5" $(MANUAL)/*.5
	install -D -m 644 $(MANUAL)/completion.bash "$(DESTDIR)$(BASH_COMPLETION_DIR)/gpu-overlay"
	install -D -m 644 $(MANUAL)/completion.zsh "$(DESTDIR)$(ZSH_COMPLETION_DIR)/_gpu-overlay"
	install -D -m 644 $(MANUAL)/completion.fish \
		"$(DESTDIR)$(FISH_COMPLETION_DIR)/gpu-overlay.fish"
	install -D -m 644 -t "$(DESTDIR)$(DOCDIR)" $(MANUAL)/config.example $(wildcard README.md) LICENSE
	install -D -m 644 -t "$(DESTDIR)$(DOCDIR)/docs" $(wildcard docs/*.*)
	@$(if $(DESTDIR),:,echo "Installed in $(PREFIX). To trace without sudo, do what 'gpu-overlay doctor' says.")

uninstall:
	rm -f $(foreach program,$(notdir $(PROGRAMS)),"$(DESTDIR)$(BINDIR)/$(program)")
	rm -f "$(DESTDIR)$(MANDIR)"/man1/gpu-overlay.1 "$(DESTDIR)$(MANDIR)"/man1/gpu-overlay-*.1 \
		"$(DESTDIR)$(MANDIR)/man5/gpu-overlay.5"
	rm -f "$(DESTDIR)$(BASH_COMPLETION_DIR)/gpu-overlay" \
		"$(DESTDIR)$(ZSH_COMPLETION_DIR)/_gpu-overlay" \
		"$(DESTDIR)$(FISH_COMPLETION_DIR)/gpu-overlay.fish"
	rm -f $(foreach file,config.example README.md LICENSE $(wildcard docs/*.*), \
		"$(DESTDIR)$(DOCDIR)/$(file)")
	rmdir "$(DESTDIR)$(DOCDIR)/docs" "$(DESTDIR)$(DOCDIR)" 2>/dev/null || true

deb:
	packaging/build-deb $(BUILD)

test-install: $(BUILD)/tests/tools/gpu_client $(BUILD)/tests/tools/pixels
	BUILD=$(BUILD) tests/run $(wildcard tests/install/*.sh)
