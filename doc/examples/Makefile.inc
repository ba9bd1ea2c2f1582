examplesdir = $(docdir)/doc/examples
dist_examples_DATA = doc/examples/ocean.c doc/examples/ice.cpp doc/examples/atmosphere.f90 \
	doc/examples/emulator.py doc/examples/job.sh
