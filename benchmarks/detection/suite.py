"""B-cubed F1 with the default settings, beside the peers, and the quality of the parents."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from benchmarks.detection.corpora import SUITE_ARTICLES, Options, analyse, judge, print_table, read

#: Not measured here, but quoted from the corpora's README: River's TextClust tuned on each
#: corpus, single-pass TF-IDF with one setting for all, and the same tuned on each.
PEERS = {
    "wikinews_en_2005": (0.908, 0.895, 0.928),
    "wikinews_ja_2005": (0.875, 0.901, 0.917),
    "reuters_wire": (0.920, 0.780, 0.930),
    "gun_violence": (0.858, 0.893, 0.924),
    "allsides_2021_leads": (0.729, 0.860, 0.861),
    "ecbplus": (0.815, 0.858, 0.872),
    "uci_news_aggregator": (0.746, 0.637, 0.720),
    "wikipedia_events_2025_2026": (0.681, 0.688, 0.702),
}
#: Outside the suite, with no figure for River. Its stories are large, and its texts are whole.
LARGE_STORIES, LARGE_STORIES_PEERS = "localnews_sg_2025", ("", 0.839, 0.870)
COLD_START = 200
WITH_PARENTS = ("ecbplus", "wikipedia_events_2025_2026")


def compare(options: Options) -> None:
    def row(name: str, peers: Sequence[Any]) -> list[Any]:
        articles = read(options, f"topics/{name}", SUITE_ARTICLES)
        whole, start = judge(analyse(articles)), judge(analyse(articles[:COLD_START]))
        ours = (whole.b3_f1, whole.b3_f1_on_arrival, whole.reassigned_share, start.b3_f1)
        return [whole.b3_f1_if_all_alone, *peers, *ours]

    rows = {f"`{name}`": row(name, peers) for name, peers in PEERS.items()}
    rows["**mean**"] = [fmean(column) for column in zip(*rows.values(), strict=True)]
    rows[f"`{LARGE_STORIES}`"] = row(LARGE_STORIES, LARGE_STORIES_PEERS)
    peers = ["alone", "River, tuned", "TF-IDF, one setting", "TF-IDF, tuned"]
    print_table(
        "The suite. The peers' figures are quoted, not measured by this run.",
        ["corpus", *peers, "tdtstream", "on arrival", "share reassigned", f"first {COLD_START}"],
        [[name, *figures] for name, figures in rows.items()],
    )


def judge_parents(options: Options) -> None:
    rows = []
    for name in WITH_PARENTS:
        figures = judge(analyse(read(options, f"topics/{name}")))
        flat, parents = figures.parent_b3_f1_if_flat, figures.parent_b3_f1
        assert flat is not None and parents is not None
        rows.append([f"`{name}`", flat, parents, f"{(parents - flat) / (1 - flat):.0%}"])
    header = ["corpus", "flat topics", "parents", "gap to 1 closed"]
    print_table("B-cubed F1 against `gold_parent`", header, rows)
