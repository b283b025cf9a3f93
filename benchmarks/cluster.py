"""One Dask worker against two, each a process with one thread on this machine."""

import argparse
from pathlib import Path

from distributed import LocalCluster
from measuring import LMSEARCH, print_table, run, scratch
from workloads import Captions, add_data


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add_data(parser)
    parser.add_argument("text", type=Path, help="the text to estimate a 5-gram model from")
    options = parser.parse_args()
    with scratch() as folder:
        work, seconds = Captions(options.data, "test", folder), []
        (folder / "input").write_text("\n".join(work.sentences * 5) + "\n", encoding="utf-8")
        estimate = *LMSEARCH, "estimate", options.text, "--order", 5, "-o", folder / "model.arpa"
        for workers in (1, 2):
            local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
            with LocalCluster(n_workers=workers, threads_per_worker=1, **local) as cluster:
                flag = "--scheduler", cluster.scheduler_address
                runs = work.command(*flag, input=folder / "input"), run(*estimate, *flag)
                seconds.append([done.seconds for done in runs])
        names = "`decode`, the captions five times over", "`estimate`"
        print_table(
            ["Work", "One worker, s", "Two, s", "Ratio"],
            ([name, one, two, one / two] for name, one, two in zip(names, *seconds, strict=True)),
        )


if __name__ == "__main__":
    main()
