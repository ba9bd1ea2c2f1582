"""Black-box tests of the library. A package, so that its file names may recur in tests/cli."""
