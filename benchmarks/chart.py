"""A Python decoder that feeds the captions forests through `Chart`, beside `ls.decode`."""

from itertools import groupby, islice

from measuring import medians, parser_for, print_table, scratch, seconds_of
from workloads import Captions, add_data

import lmsearch as ls
from lmsearch.forest.forest import contents_of

BEAM = 300
Layout = list[list[list[tuple[ls.Bundle, tuple[int, ...]]]]]  # By call, cell and bundle.


def layout_of(forest: ls.Forest) -> Layout:
    """What a decoder holds before it searches: prepared bundles, and the cells under each."""
    graph, bundles, cells, depths = contents_of(forest).graph, {}, [], []
    for cell in range(len(graph)):
        described = graph.bundles_of(cell)
        for rules, _ in described:
            if rules not in bundles:
                bundles[rules] = ls.Bundle(ls.Edge(*graph.rule(rule)) for rule in rules)
        cells.append([(bundles[rules], children) for rules, children in described])
        depths.append(
            1 + max((depths[c] for _, children in described for c in children), default=0)
        )
    order = sorted(range(len(cells)), key=depths.__getitem__)
    place = {cell: number for number, cell in enumerate(order)}
    return [
        [[(bundle, tuple(place[c] for c in below)) for bundle, below in cells[n]] for n in group]
        for _, group in groupby(order, depths.__getitem__)
    ]


def feed(layout: Layout, work: Captions) -> ls.Derivation:
    chart, made = ls.Chart(work.lm, work.weights, ls.Incremental(BEAM)), []
    for cells in layout:
        made += chart.fill_many(
            [[bundle(*[made[c] for c in children]) for bundle, children in cell] for cell in cells]
        )
    return chart.finish(made[-1]).best


def main() -> None:
    parser = parser_for(__doc__)
    add_data(parser)
    parser.add_argument("--sentences", type=int, default=200)
    options = parser.parse_args()
    with scratch() as folder:
        work, rows = Captions(options.data, "test", folder), []
        for forest in islice(work.forests(), options.sentences):
            layout = layout_of(forest)
            timers = {
                "chart": lambda layout=layout: seconds_of(lambda: feed(layout, work)),
                "decode": lambda forest=forest: (
                    ls.decode(forest, work.lm, work.weights, ls.Incremental(BEAM)).stats.seconds
                ),
            }
            rows.append(list(medians(options.rounds, timers).values()))
    chart, decode = map(sum, zip(*rows, strict=True))
    print_table(["`Chart`, s", "`ls.decode`, s", "Ratio"], [[chart, decode, chart / decode]])


if __name__ == "__main__":
    main()
