"""Plays a Model in Python, and writes the files that its job would leave if it were then killed.

    generated(tmp_path, models.deadlocked()).diagnose().outcome == ("deadlock", [0, 1, 2, 3])

It takes milliseconds, and no clock or scheduler has a say. So it is for the variations of a rule,
while a real job (runs.py) shows each kind of evidence. test_generated.py holds the two together.
It knows only those commands of actor.c that need no thread, loop or signal.
"""

from collections import defaultdict, deque

import synthetic

from .runs import STILL, RunFiles
from .script import TYPES

COMMAND_SECONDS = 1e-5


def _unless_negative(number):
    return None if number < 0 else number


def _play(rank, script, messages):
    """Yields whether it has advanced. `messages` is {(sender, receiver, tag): times of sending}."""
    words = iter(script)

    def take(count):
        return [next(words) for _ in range(count)]

    for command in words:
        rank.compute(COMMAND_SECONDS)
        if command == "component":  # synthetic.Run has set it
            take(3)
        elif command == "say":
            take(1)
        elif command == "declare":
            source, source_field, put_idx, target, target_field = take(5)
            rank.declare(source, source_field, target, target_field, _unless_negative(put_idx))
        elif command == "start":
            kind, name, put_idx, date, action = take(5)
            rank.begin(TYPES[kind], name, put_idx=_unless_negative(put_idx),
                       datetime=None if date == "none" else date, action=_unless_negative(action))
        elif command == "stop":
            rank.end(rank.open[-1])
        elif command == "work":
            rank.compute(next(words) / 1000)
        elif command == "send":
            receiver, tag = take(2)
            messages[rank.rank, receiver, tag].append(rank.now)
        elif command == "receive":
            sender, tag = take(2)
            while not (sent := messages[sender, rank.rank, tag]):
                yield False
            rank.until(max(rank.now, sent.popleft()))
        else:
            assert command == "await", f"only a real job can do `{command}`"
            return
        yield True
    rank.state = "finished"


def generated(directory, model, stride=1):
    assert not model.prologue and not model.has_pak_per_component
    files = RunFiles(directory / "generated")
    run = synthetic.Run(files.dir / "latest", stride=stride, components={
        component.name: len(component.ranks) for component in model.components})
    messages = defaultdict(deque)
    players = [_play(rank, script, messages) for rank, script in zip(run.ranks, model.scripts)]
    while any([next(player, False) for player in players]):
        pass

    end = max(rank.now for rank in run.ranks) + STILL
    for rank in run.ranks:
        if rank.state != "finished":
            rank.until(end)
            rank.state, rank.status = "signal", {"signal": "SIGTERM", "signal_source": "other"}
    run.write()
    return files
