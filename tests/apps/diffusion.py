"""An mpi4py program that knows nothing of pak. Rank 0 prints the results."""

import hashlib
from array import array

from mpi4py import MPI

STEPS, CELLS, TASKS = 50, 64, 30
world = MPI.COMM_WORLD


def diffuse(ring):
    left, right = ring.Shift(0, 1)
    cells = array("d", ((ring.rank * CELLS + i) % 7 for i in range(CELLS)))
    below, above = array("d", [0]), array("d", [0])
    for _ in range(STEPS):
        first, last = cells[:1], cells[-1:]
        MPI.Request.Waitall([ring.Irecv(below, left, 1), ring.Irecv(above, right, 2),
                             ring.Isend(last, right, 1), ring.Isend(first, left, 2)])
        padded = below + cells + above
        cells = array("d", (sum(padded[i:i + 3]) / 3 for i in range(CELLS)))
    return cells


def collect_objects():
    """Objects of many sizes from any source, which mpi4py receives through matched probes."""
    if world.rank == 0:
        return sorted(world.recv() for _ in range(TASKS * (world.size - 1)))
    for task in range(TASKS):
        world.send((world.rank, "x" * task**3), dest=0, tag=task % 4)
    return None


def main():
    fields = world.gather(diffuse(world.Create_cart([world.size], periods=[True])))
    objects = collect_objects()
    half = world.Split(world.rank % 2, -world.rank)
    leaders = world.allgather(half.bcast(world.rank))
    if world.rank == 0:
        print("leaders", leaders)
        print("digest", hashlib.sha256(repr((fields, objects)).encode()).hexdigest())


if __name__ == "__main__":
    main()
