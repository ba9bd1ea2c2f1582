"""Makes random MPI programs for player.c, each healthy or with one planted fault.

A program is a series of phases. Each is correct by itself and has a tag of its own, so the series
is correct too. A fault goes between two phases, and its culprits are known from how it is made.
"""

import random
import signal
from collections import namedtuple

from harness import BUILD_DIR, App
from pak_tool import PAK

PLAYER = BUILD_DIR / "tests" / "random_mpi" / "player"

TIMEOUT = 3  # the watcher's, in seconds
LONGEST_PAUSE = 1200  # milliseconds for which a healthy rank may record nothing
FOREVER = 10**9
ANY = -1
WORLD, PART, PULSE, MAIL = range(4)  # the communicators
BEYOND_EAGER = 40000

Program = namedtuple("Program", "seed kind scripts verdicts culprits")


def apps(scripts):
    """Each script is the steps of one rank, with blanks between them."""
    return [App([PAK, "run", PLAYER, *script.split()]) for script in scripts]


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.ranks = list(range(self.random.randint(2, 5)))
        self.steps = [[] for _ in self.ranks]
        self.tag = 0
        self.is_threaded = self.random.random() < 0.4
        self.has_heartbeat = self.is_threaded and self.random.random() < 0.6
        self.has_listener = self.is_threaded and self.random.random() < 0.4
        self.colors = [self.random.randrange(2) for _ in self.ranks]

    def do(self, ranks, name, *numbers):
        for rank in [ranks] if isinstance(ranks, int) else ranks:
            self.steps[rank].append(":".join(map(str, (name, *numbers))))

    def new_tag(self):
        self.tag += 1
        return self.tag

    def one(self):
        return self.random.choice(self.ranks)

    def group(self, at_least=1):
        """A communicator, and its members as world ranks."""
        color = self.colors[self.one()]
        part = [rank for rank in self.ranks if self.colors[rank] == color]
        is_part = len(part) >= at_least and self.random.random() < 0.5
        return (PART, part) if is_part else (WORLD, self.ranks)

    def receive(self, rank, source, tag, comm=WORLD, count=0):
        """In one of the ways that models have."""
        nap = self.random.choice([0, 100, 5000])
        way = self.random.randrange(4)
        if way == 0:
            self.do(rank, "probe", source, tag, comm, nap)
        self.do(rank, "recv" if way < 2 else "irecv", source, tag, comm, count)
        if way >= 2:
            self.do(rank, *[("wait_all",), ("test_all", nap)][way - 2])

    def begin(self):
        self.do(self.ranks, "init", int(self.is_threaded))
        for rank in self.ranks:
            self.do(rank, "split", PART, self.colors[rank])
        if self.has_heartbeat:
            self.do(self.ranks, "split", PULSE)
            self.do(self.ranks, "thread", 1)
            self.do(self.ranks, "heartbeat", PULSE, self.random.choice([30, 100, 300]))
        if self.has_listener:
            self.do(self.ranks, "split", MAIL)
            self.do(self.ranks, "thread", 2)
            self.do(self.ranks, "probe", ANY, 0, MAIL, 10000)
            self.do(self.ranks, "recv", ANY, 0, MAIL)

    def end(self):
        if self.has_heartbeat or self.has_listener or self.random.random() < 0.5:
            self.do(self.ranks, "barrier", WORLD)
        self.do(self.ranks, "ending")
        for rank in self.ranks if self.has_listener else ():
            self.do(rank, "send", (rank + 1) % len(self.ranks), 0, MAIL)
        self.do(self.ranks, "join", self.has_heartbeat + self.has_listener)
        self.do(self.ranks, "finalize")

    def collective(self):
        comm, members = self.group()
        names = "barrier bcast reduce allreduce gather allgather alltoall".split()
        self.do(members, self.random.choice(names), comm, self.random.choice([1, 50, 9000]),
                self.random.randrange(len(members)))

    def message(self):
        comm, members = self.group(at_least=2)
        sender, receiver = self.random.sample(range(len(members)), 2)
        tag, count = self.new_tag(), self.random.choice([0, BEYOND_EAGER])
        self.do(members[sender], self.random.choice(["send", "ssend"]), receiver, tag, comm, count)
        self.receive(members[receiver], sender, tag, comm, count)

    def halo(self):
        comm, members = self.group(at_least=2)
        tag, is_blocking = self.new_tag(), self.random.random() < 0.5
        for place, rank in enumerate(members):
            left, right = (place - 1) % len(members), (place + 1) % len(members)
            if is_blocking:
                self.do(rank, "shift", right, tag, comm, left)
            else:
                self.do(rank, "irecv", left, tag, comm, BEYOND_EAGER)
                self.do(rank, "isend", right, tag, comm, BEYOND_EAGER)
                self.do(rank, *self.random.choice([("wait_all",), ("test_all", 1000)]))

    def results_to_master(self):
        master, tag = self.one(), self.new_tag()
        for worker in set(self.ranks) - {master}:
            self.do(worker, "send", master, tag)
            self.receive(master, ANY, tag)

    def short_work(self):
        for rank in self.ranks:
            self.do(rank, "compute", self.random.randrange(10))

    def slow_rank(self):
        self.do(self.one(), self.random.choice(["compute", "sleep"]),
                self.random.randint(200, LONGEST_PAUSE))
        self.do(self.ranks, "allreduce", WORLD, 1)

    def slow_sender(self):
        sender, receiver = self.random.sample(self.ranks, 2)
        tag = self.new_tag()
        self.do(sender, "sleep", self.random.randint(200, LONGEST_PAUSE))
        self.do(sender, "send", receiver, tag)
        self.receive(receiver, sender, tag)
        self.do(self.ranks, "barrier", WORLD)

    def workers_answer(self):
        """Two main threads wait for each other's rank, whose second thread computes."""
        if not self.is_threaded:
            return
        pair, tag = self.random.sample(self.ranks, 2), self.new_tag()
        for rank, other in pair, pair[::-1]:
            self.do(rank, "thread", 2)
            self.do(rank, "compute", LONGEST_PAUSE)
            self.do(rank, "send", other, tag)
            self.receive(rank, other, tag)
            self.do(rank, "join", 1)
        self.do(self.ranks, "barrier", WORLD)

    def polls_between_work(self):
        """For longer than the watcher's timeout."""
        pair, tag = self.random.sample(self.ranks, 2), self.new_tag()
        chunk, tests = self.random.choice([1000, 20000, 300000]), self.random.random() < 0.5
        for rank, other in pair, pair[::-1]:
            if tests:
                self.do(rank, "irecv", other, tag)
            self.do(rank, "compute_and_poll", 1000 * TIMEOUT + 700, chunk)
            self.do(rank, "send", other, tag)
            self.do(rank, *(("wait_all",) if tests else ("recv", other, tag)))

    def quick_phases(self):
        for _ in range(self.random.randint(2, 12)):
            self.random.choice([self.collective, self.collective, self.message, self.halo,
                                self.results_to_master, self.short_work])()

    def history(self):
        self.quick_phases()
        if self.random.random() < 0.6:
            self.random.choice([self.slow_rank, self.slow_sender, self.workers_answer])()
            self.quick_phases()

    def cycle(self):
        members = self.random.sample(self.ranks, self.random.randint(2, len(self.ranks)))
        tag, sends = self.new_tag(), self.random.random() < 0.3
        for rank, other in zip(members, members[1:] + members[:1]):
            if sends:
                self.do(rank, "ssend", other, tag)
            else:
                self.receive(rank, other, tag)
        return members

    def wrong_tag(self):
        sender, receiver = self.random.sample(self.ranks, 2)
        self.do(sender, "send", receiver, self.new_tag())
        self.receive(receiver, sender, self.new_tag())
        self.do(self.ranks, "barrier", WORLD)
        return [sender, receiver]

    def disagree(self, usual, odd, is_root=None):
        """With `is_root`, the culprit is, or is not, the first member. On a tie both are."""
        comm, members = self.group(at_least=3)
        culprit = self.random.choice({None: members, True: members[:1],
                                      False: members[1:]}[is_root])
        for rank in members:
            name, *numbers = odd if rank == culprit else usual
            self.do(rank, name, comm, *numbers)
        self.do(members, "barrier", comm)
        return [culprit] if len(members) > 2 else members

    def by_one_rank(self, *step):
        culprit = self.one()
        self.do(culprit, *step)
        return [culprit]


# {kind: (the right verdicts, a function that plants the fault and returns its culprits)}
FAULTS = {
    "cycle of waits": (["deadlock"], Writer.cycle),
    "wrong tag": (["deadlock"], Writer.wrong_tag),
    "endless loop": (["blocked"], lambda w: w.by_one_rank("compute", FOREVER)),
    "endless system call": (["blocked"], lambda w: w.by_one_rank("pause")),
    "other collective": (["mismatch"], lambda w: w.disagree(("allreduce", 1), ("barrier",))),
    "other root": (["mismatch"], lambda w: w.disagree(("bcast", 1, 0), ("bcast", 1, 1), True)),
    "other size": (["mismatch"], lambda w: w.disagree(("allreduce", 2), ("allreduce", 5))),
    "fault": (["crashed"], lambda w: w.by_one_rank("raise", int(signal.SIGSEGV))),
    "MPI_Abort": (["crashed"], lambda w: w.by_one_rank("abort", 3)),
    "MPI error": (["crashed"], lambda w: w.by_one_rank("send", 99)),
    "error exit": (["crashed"], lambda w: w.by_one_rank(w.random.choice(["exit", "quit"]), 3)),
    "STOP": (["crashed", "blocked"], lambda w: w.by_one_rank("exit", 0)),
    "SIGKILL": (["crashed"], lambda w: w.by_one_rank("raise", int(signal.SIGKILL))),
}
AT_START = {"stuck before MPI_Init": (["blocked"], lambda w: w.by_one_rank("pause"))}
AT_END = {
    "error after MPI_Finalize": (["crashed"], lambda w: w.by_one_rank("exit", 3)),
    "stuck after MPI_Finalize": (["blocked"], lambda w: w.by_one_rank("compute", FOREVER)),
}
HEALTHY, POLLING, KILLED = "healthy", "healthy, polls between work", "healthy, killed at its limit"
KINDS = [HEALTHY, POLLING, KILLED, *FAULTS, *AT_START, *AT_END]
WEIGHTS = {HEALTHY: 5, POLLING: 2, KILLED: 2, "cycle of waits": 3, "endless loop": 2}


def generate(seed, kind=None):
    writer = Writer(seed)
    kind = kind or writer.random.choices(KINDS, [WEIGHTS.get(each, 1) for each in KINDS])[0]
    truth = ["interrupted" if kind == KILLED else "finished"], []

    def plant(faults):
        nonlocal truth
        if kind in faults:
            verdicts, fault = faults[kind]
            truth = verdicts, sorted(fault(writer))

    plant(AT_START)
    writer.begin()
    writer.history()
    plant(FAULTS)
    if kind == POLLING:
        writer.polls_between_work()
    if kind == KILLED:
        writer.do(writer.ranks, "barrier", WORLD)
        writer.do(writer.ranks, "say")
        writer.do(writer.ranks, "loop")
        writer.quick_phases()
        writer.do(writer.ranks, "barrier", WORLD)
        writer.do(writer.ranks, "again")
    writer.quick_phases()
    writer.end()
    plant(AT_END)
    return Program(seed, kind, [" ".join(steps) for steps in writer.steps], *truth)
