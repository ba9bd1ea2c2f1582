# Holds the includes of the library and the tool to their layers. It reads only the sources.
EXTRA_DIST += $(srcdir)/tests/layers/*.py
