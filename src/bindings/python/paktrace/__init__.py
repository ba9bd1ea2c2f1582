"""pak for Python: `Pak` records a component, with mpi4py, and `load` reads a run, with pandas."""

from ._installation import Error
from ._record import Action, Exchange, Pak, Region
from ._run import IncompleteWarning, Run, load

__all__ = ["Action", "Error", "Exchange", "IncompleteWarning", "Pak", "Region", "Run", "load"]
