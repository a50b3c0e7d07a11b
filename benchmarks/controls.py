"""How local each tree source is on GUM's gold trees, and how much of them it keeps.

python benchmarks/controls.py FOLDER    # of GUM, with splits.md, dep/ and const/
"""

import sys
from pathlib import Path
from statistics import mean

from treewise.config.data import Dataset
from treewise.config.features import FeatureSettings
from treewise.corpus.loading import load
from treewise.corpus.records import ROOT
from treewise.features.attachment import attachment_score
from treewise.features.structures import fit_locality, word_heads

SOURCES = ["parsed", "local", "chain", "balanced", "random"]


def main(folder: Path) -> None:
    listings = dict.fromkeys(("train", "dev", "test"), "splits.md")
    dataset = Dataset(task="entity", metric="span-f1", format="gum", splits=listings)
    splits = load(dataset, folder).splits
    base = FeatureSettings(task="entity", forest=True)
    locality = fit_locality(splits["train"], base.model_copy(update={"trees": "local"}))
    test = splits["test"]
    print(f"{len(splits['train'])} training and {len(test)} test sentences")
    for change in [{"trees": s} for s in SOURCES] + [{"corruption": c} for c in (0.25, 0.5, 1)]:
        settings = base.model_copy(update=change)
        lengths = [
            abs(head - word)
            for example in test
            for word, head in enumerate(word_heads(example.texts[0], settings, locality))
            if head != ROOT
        ]
        heads, brackets = (
            attachment_score(test, structure, settings, locality)
            for structure in ("dependencies", "constituents")
        )
        print(
            f"{change}: arcs span {mean(lengths):.2f} words, {lengths.count(1) / len(lengths):.1%}"
            " join neighbours",
            "" if heads is None else f"; {heads:.1f}% of heads, {brackets:.1f}% of brackets kept",
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
