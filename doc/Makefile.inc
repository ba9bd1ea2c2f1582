manual = $(srcdir)/doc/*.md $(srcdir)/doc/*.png
EXTRA_DIST += $(manual)

dist_man_MANS = \
	doc/man/pak.3 \
	doc/man/pak-settings.7

# The manual keeps its place relative to the README, so that the links hold.
install-data-local:
	$(MKDIR_P) '$(DESTDIR)$(docdir)/doc'
	$(INSTALL_DATA) $(srcdir)/README $(srcdir)/LICENSE '$(DESTDIR)$(docdir)'
	$(INSTALL_DATA) $(manual) '$(DESTDIR)$(docdir)/doc'

uninstall-local:
	for page in $(manual); do rm -f '$(DESTDIR)$(docdir)/doc/'"$${page##*/}"; done
	rm -f '$(DESTDIR)$(docdir)/README' '$(DESTDIR)$(docdir)/LICENSE'

include doc/examples/Makefile.inc
