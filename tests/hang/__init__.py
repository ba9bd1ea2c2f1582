"""Tests of `pak hang` on real MPI jobs."""
