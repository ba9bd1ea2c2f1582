"""A learned parameterisation as a component of its own, which exchanges two fields each step.

    mpiexec -n 2 python3 emulator.py
"""

import datetime

from mpi4py import MPI

from paktrace import Pak

STEPS = 5


def main() -> None:
    comm = MPI.COMM_WORLD
    with Pak(comm) as pak:
        pak.set_component("emulator", comm)

        @pak.region("infer")
        def infer(state: list[float]) -> list[float]:
            return [-0.1 * value for value in state]

        for step in range(STEPS):
            date = datetime.datetime(2000, 1, 1 + step)
            with pak.region("step"):
                with pak.get("state", date):
                    state = comm.bcast([280.0 + step] * 1000)
                tendency = infer(state)
                with pak.put("tendency", date):
                    comm.gather(tendency)
            pak.step(date)
        pak.report()


if __name__ == "__main__":
    main()
