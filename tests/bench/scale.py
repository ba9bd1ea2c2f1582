"""What pak_new, pak_report and pak_delete cost each rank, counted. See doc/performance.md."""

import argparse
import fnmatch
import sys
import tempfile

import counting
from harness import succeeds, tracing
from pak_tool import PAK

SIZES = [2, 3, 4, 8, 13, 16, 32, 64, 100, 128]
BASE = 8  # the first size at which both components pass through a rank that is not the root
TIMEOUT = 1800
CALLS = ("new", "report", "delete")

# A clock for each rank, as if each had a host to itself: the worst case.
OWN_CLOCK = ["sh", "-c", 'exec unshare --time --fork --monotonic '
             '"${OMPI_COMM_WORLD_RANK:-$PMI_RANK}" "$@"', "sh"]


def print_table(title, rows):
    """`rows` are dicts with the same keys."""
    cells = [list(rows[0]), *([str(value) for value in row.values()] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells)]
    print(f"\n{title}")
    for line in cells:
        print("  ".join(map(str.rjust, line, widths)), flush=True)


def print_goal(label, value, limit):
    print(f"{label:<52}{value:9.3f}  <= {limit:<6.3g} {'met' if value <= limit else 'MISSED'}")


def figures_of(counts, call):
    """Of the rank that has the most, and of rank 0."""
    row = {"rounds": counts.rounds(call), "collectives": counts.most(call, "collectives")}
    for key in ("messages", "bytes", "heap", "changes", "lookups", "writes"):
        row[key] = counts.most(call, key)
        row[f"{key}@0"] = counts.phases[call][0][key]
    return row


def wire_of(counts):
    return {"messages": max(rank["messages"] for rank in counts.wire),
            "messages@0": counts.wire[0]["messages"],
            "bytes": max(rank["bytes"] for rank in counts.wire),
            "bytes@0": counts.wire[0]["bytes"]}


def print_goals(tables, largest):
    deeper = 1.1 * counting.depth_of(largest) / counting.depth_of(BASE)
    limits = {"rounds": deeper, "messages": deeper, "bytes": deeper,
              "collectives": 1, "heap": 1.01, "changes": 1, "lookups": 1, "writes": 1}
    print(f"\n{largest} ranks against {BASE}; linear growth would be {largest / BASE:g}")
    for name, table in tables.items():
        for key, limit in limits.items():
            if table[BASE].get(key) or table[largest].get(key):
                ratio = table[largest][key] / max(table[BASE][key], 1)
                print_goal(f"scale-ranks: {name}, {key}", ratio, limit)


def scale_ranks(directory, largest):
    has_clocks = succeeds("unshare", "--time", "--fork", "--monotonic", "1", "true")
    print("scale-ranks:", "each rank has its own clock" if has_clocks else
          "no time namespaces here, so clocks take 2 round trips instead of 16", flush=True)
    tables = {name: {} for name in (*CALLS, "wire")}
    for ranks in sorted({size for size in SIZES if size < largest} | {largest}):
        print(f"scale-ranks: {ranks} ranks", file=sys.stderr, flush=True)
        counts = counting.count(directory, ["coupled"], ranks, {**tracing(), **counting.MONITORING},
                                OWN_CLOCK if has_clocks else (), timeout=TIMEOUT)
        for call in CALLS:
            tables[call][ranks] = figures_of(counts, call)
        tables["wire"][ranks] = wire_of(counts)
    if not tables["wire"][largest]["messages"]:
        print("what MPI's collectives send is left out: it needs Open MPI's monitoring")
        del tables["wire"]
    for name, table in tables.items():
        print_table(f"{name}: the most on any rank, and @0 on rank 0",
                    [{"ranks": ranks, **row} for ranks, row in table.items()])
    print_goals(tables, largest)


def scale_files(directory, largest):
    ranks = min(largest, 16)
    keys = ("changes", "lookups", "writes", "syncs")
    rows = []
    for name, words, env, wrapper in [
            ("off", "coupled", {}, ()),
            ("at_finalize", "coupled", tracing(), ()),
            ("live", "coupled", tracing("live"), ()),
            ("instant", "coupled", tracing("instant"), ()),
            ("stride 4", "coupled", tracing(stride=4), ()),
            ("pak run", "no_pak", {}, [PAK, "run"]),
            ("pak run, stride 4", "no_pak", tracing(stride=4), [PAK, "run"]),
            ("pak run --sync, stride 4", "no_pak", tracing(stride=4), [PAK, "run", "--sync"]),
            ("a pak on each rank", "pak_for_each_rank", tracing(), ())]:
        counts = counting.count(directory, [words], ranks, env, wrapper, is_alone=True,
                                timeout=TIMEOUT)
        rows.append({"case": name,
                     "ranks touching": sum(any(counts.of_rank(rank, key) for key in keys)
                                           for rank in range(ranks)),
                     **{key: counts.total(key) for key in keys},
                     **{f"{key}@last": counts.of_rank(ranks - 1, key) for key in keys[:2]}})
    print_table(f"scale-files: the whole run on {ranks} ranks", rows)


def scale_interval(directory, _):
    intervals, seconds = 16, 0.25
    counts = counting.count(directory, ["busy_then_idle", int(1000 * intervals * seconds)], 1,
                            tracing("live", interval=seconds), timeout=TIMEOUT)
    keys = ("changes", "lookups", "writes", "written", "syncs")
    print_table(f"scale-interval: one live writer over {intervals} intervals",
                [{"rank is": phase, **{key: counts.most(phase, key) for key in keys}}
                 for phase in ("busy", "idle")])
    print_goal("scale-interval: changes and lookups",
               sum(counts.most(phase, key) for phase in ("busy", "idle") for key in keys[:2]), 0)


CASES = {"scale-ranks": scale_ranks, "scale-files": scale_files, "scale-interval": scale_interval}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dir", help="where to write the traces")
    parser.add_argument("--list", action="store_true", help="print the cases' names")
    parser.add_argument("--max-ranks", type=int, default=SIZES[-1], help="default: %(default)s")
    parser.add_argument("--rounds", help="ignored; for the other benchmarks")
    parser.add_argument("patterns", nargs="*", default=["*"])
    options, _ = parser.parse_known_args()
    if options.max_ranks < BASE:
        parser.error(f"--max-ranks takes at least {BASE}")
    for name, measure in CASES.items():
        if not any(fnmatch.fnmatch(name, pattern) for pattern in options.patterns):
            continue
        if options.list:
            print(name)
        elif why := counting.why_not_countable():
            print(f"{name} is left out: {why}")
        else:
            with tempfile.TemporaryDirectory(prefix="pak-bench-", dir=options.dir) as directory:
                measure(directory, options.max_ranks)


if __name__ == "__main__":
    main()
