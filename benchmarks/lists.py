"""What `decode(..., kbest=100)` adds to the default's space, and the memory of a list's entry."""

import argparse
import math
import tracemalloc
from itertools import islice
from pathlib import Path
from statistics import fmean

from measuring import print_table, scratch
from workloads import Captions, Parliament, Workload, add_data

import lmsearch as ls

SENTENCES, LIST_SIZE, ENTRIES = 20, 100, 2000
WIDE = ls.Incremental(3000)


def figures(work: Workload, forest: ls.Forest) -> list[float]:
    """Each space's share of the wide one's mass, and the kilobytes of an entry."""
    task = forest, work.lm, work.weights
    results = ls.decode(*task), ls.decode(*task, kbest=LIST_SIZE), ls.decode(*task, WIDE)
    *totals, wide = (ls.Posteriors(r.to_forest(), work.weights).log_total for r in results)
    tracemalloc.start()
    entries = results[1].kbest(ENTRIES)
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    return [*(math.exp(total - wide) for total in totals), size / len(entries) / 1000]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data(parser)
    parser.add_argument("--folder", type=Path, help="as for search.py")
    options, rows = parser.parse_args(), []
    with scratch() as temporary:
        for kind in Parliament, Captions:
            folder = (options.folder or temporary) / kind.__name__.lower()
            folder.mkdir(parents=True, exist_ok=True)
            work = kind(options.data, "test", folder)
            found = [figures(work, forest) for forest in islice(work.forests(), SENTENCES)]
            rows.append([work.name, *map(fmean, zip(*found, strict=True))])
    print_table(["Workload", "The default's share", "With kbest", "kB an entry"], rows)


if __name__ == "__main__":
    main()
