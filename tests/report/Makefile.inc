# `pak report`, as a command and as a page in Chromium and Firefox.
EXTRA_DIST += $(srcdir)/tests/report/*.py
