"""Fit the weights in plan/background/weights.py. Run it with `context_recall.py --fit`."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager

from sklearn.linear_model import LogisticRegression

from reviewbot.change.classify.change import judge_files
from reviewbot.inputs.request import Inputs
from reviewbot.plan.background.ranked.ranking import Lead
from reviewbot.plan.background.selection import Background
from reviewbot.util.ranges import Spans, intersect

Edited = Mapping[str, Spans]
Sample = tuple[Mapping[str, float], bool, float]  # the signals, whether it was edited, a weight


def fit(cases: Iterable[tuple[AbstractContextManager[Inputs], Edited]]) -> None:
    files: list[Sample] = []
    blocks: list[Sample] = []
    for replay, edited in cases:
        with replay as inputs:
            verdicts = judge_files(inputs.change, inputs.settings)
            leads = Background(
                inputs.change, verdicts, inputs.settings, inputs.counter
            ).ranked.leads()
        # A commit of many files, or a file with many edits, must not drown the others.
        weight = len(edited) ** -0.6
        for lead in leads:
            files.append((lead.evidence, lead.path in edited, weight))
            if lead.path in edited:
                blocks += block_samples(lead, edited[lead.path], weight)
    print("FILE =", regress(files))
    print("BLOCK =", regress(blocks))


def block_samples(lead: Lead, edited: Spans, weight: float) -> Iterator[Sample]:
    spans = map(lead.blocks.span, range(len(lead.blocks.texts)))
    hits = [bool(intersect((span,), edited)) for span in spans]
    for number, hit in enumerate(hits):
        signals = {name: values[number] for name, values in lead.match.signals.items()}
        yield signals, hit, weight / sum(hits) ** 0.6 if hit else weight


def regress(samples: list[Sample]) -> dict[str, float]:
    rows, labels, weights = zip(*samples, strict=True)
    model = LogisticRegression(max_iter=1000).fit(
        [[*row.values()] for row in rows], labels, weights
    )
    fitted = zip(["base", *rows[0]], [*model.intercept_, *model.coef_[0]], strict=True)
    return {name: round(float(value), 1) for name, value in fitted}
