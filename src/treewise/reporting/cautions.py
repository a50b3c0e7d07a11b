"""What a reader must know before trusting an answer."""

from collections.abc import Iterator, Sequence

from treewise.analysis.answers import Answer
from treewise.analysis.plateau import is_rising
from treewise.analysis.systems import System

_AVERAGINGS = {
    "best": "the best checkpoint",
    "weights": "averaged weights",
    "posteriors": "averaged posteriors",
}
# As shares of the margin: a sign counts from the first size, and a disagreement from the second.
_SIGNED, _APART = 0.1, 0.5


def cautions(answer: Answer) -> list[str]:
    return [*_still_rising(answer), *_under_the_floor(answer), *_disagreements(answer)]


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _rivals(answer: Answer) -> dict[str, System]:
    arms = {"the flat twin": answer.flat, "the control": answer.control}
    return {name: arm for name, arm in arms.items() if arm and answer.against_flat}


def _still_rising(answer: Answer) -> Iterator[str]:
    arms = {answer.treatment.title: answer.treatment} | _rivals(answer)
    if rising := [name for name, arm in arms.items() if is_rising(arm)]:
        yield (
            f"Caution: the dev score of {listed(rising)} was still rising when training stopped. "
            "Train for more epochs."
        )


def _under_the_floor(answer: Answer) -> Iterator[str]:
    if not answer.floor:
        return
    ours, theirs = (system.mean_score(answer.split) for system in (answer.treatment, answer.floor))
    if ours <= theirs + 1e-9 and ours < 100 - answer.margin:  # else no gain could be meaningful
        yield (
            f"Caution: {answer.treatment.title} ({ours:.1f}) does not beat the floor, "
            f"{answer.floor.title} ({theirs:.1f}), so this may say little of a good model."
        )


def _disagreements(answer: Answer) -> Iterator[str]:
    def gain(arm: System, split: str, averaging: str = answer.treatment.averaging) -> float:
        ours, theirs = (s.under(averaging).mean_score(split) for s in (answer.treatment, arm))
        return ours - theirs

    def disagree(*gains: float) -> bool:
        signed = min(max(gains), -min(gains)) >= _SIGNED * answer.margin
        return signed and max(gains) - min(gains) >= _APART * answer.margin

    splits, averagings = [], []
    for name, arm in _rivals(answer).items():
        dev, test = gain(arm, "dev"), gain(arm, answer.split)
        if disagree(dev, test):
            splits.append(f"over {name} it is {dev:+.1f} on dev and {test:+.1f} on {answer.split}")
        gains = {title: gain(arm, answer.split, way) for way, title in _AVERAGINGS.items()}
        if disagree(*gains.values()):
            each = listed([f"{value:+z.1f} with {title}" for title, value in gains.items()])
            averagings.append(f"over {name} it is {each}")
    if splits:
        yield f"Caution: dev and test disagree on the sign of the gain: {'; '.join(splits)}."
    if averagings:
        yield f"Caution: the averagings disagree on the sign of the gain: {'; '.join(averagings)}."
