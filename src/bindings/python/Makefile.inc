# The package is pure Python, so one copy serves every version, and installing needs none.
pythondir = $(prefix)/lib/python3/site-packages
paktracedir = $(pythondir)/paktrace
dist_paktrace_DATA = \
	%D%/paktrace/__init__.py \
	%D%/paktrace/_installation.py \
	%D%/paktrace/_record.py \
	%D%/paktrace/_run.py \
	%D%/paktrace/py.typed
EXTRA_DIST += %D%/pyproject.toml
