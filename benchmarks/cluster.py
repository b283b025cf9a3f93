"""One Dask worker against two, each a process with one thread on this machine."""

import argparse
from pathlib import Path

import psutil
from distributed import LocalCluster
from measuring import LMSEARCH, print_table, run, scratch
from workloads import Captions, add_data


def bytes_sent() -> int:
    return psutil.net_io_counters(pernic=True)["lo"].bytes_sent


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
                search = "--search", "coarse-to-fine"
                decoding = work.command(*search, *flag, input=folder / "input")
                before = bytes_sent()
                seconds.append([decoding.seconds, run(*estimate, *flag).seconds])
                sent = bytes_sent() - before
        names = "`decode`, the captions five times over", "`estimate`"
        print_table(
            ["Work", "One worker, s", "Two, s", "Ratio"],
            ([name, one, two, one / two] for name, one, two in zip(names, *seconds, strict=True)),
        )
        written = (folder / "model.arpa").stat().st_size
        print(f"\nWith two, `estimate` sent {sent / 1e6:.0f} MB and wrote {written / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
