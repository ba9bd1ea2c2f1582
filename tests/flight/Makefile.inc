# Runs that outgrow their files: the flight mode, and the other modes past their size limit.
EXTRA_DIST += $(srcdir)/tests/flight/*.py
