"""Where a project keeps what each step makes. The workflow's rules spell out the same paths."""

from dataclasses import dataclass
from pathlib import Path

from treewise.config.arms import Wanted
from treewise.steps.encode import Encoding
from treewise.steps.read import Corpus


@dataclass(frozen=True)
class Layout:
    project: Path = Path()
    within: str = "results"  # a study trains its final network apart, with the same cache

    @property
    def results(self) -> Path:
        return self.project / self.within

    @property
    def cache(self) -> Path:
        """Parses, transformer states and other files that can all be made again."""
        return self.project / ".treewise"

    @property
    def tables(self) -> Path:
        return self.results / "tables"

    @property
    def figures(self) -> Path:
        return self.results / "figures"

    @property
    def page(self) -> Path:
        return self.results / "index.html"

    @property
    def model(self) -> Path:
        """The one that a study recommends."""
        return self.results / "model"

    def receipt(self, source: str) -> Path:
        return self.results / "sources" / f"{source}.json"

    def examples(self, corpus: Corpus) -> Path:
        return self.results / "data" / corpus.name / "examples"

    def shards(self, encoding: Encoding) -> list[Path]:
        if (parsing := encoding.parsing) is None:
            return []
        folder = self.results / "data" / encoding.corpus.name / "parses" / parsing.name
        return [folder / f"shard-{shard}" for shard in range(1, parsing.shards + 1)]

    def features(self, encoding: Encoding) -> Path:
        return self.results / "data" / encoding.corpus.name / "features" / encoding.name

    def receipts(self, encoding: Encoding) -> dict[str, Path]:
        return {kind: self.receipt(source) for kind, source in encoding.receipts.items()}

    def run(self, wanted: Wanted) -> Path:
        return self.results / "runs" / wanted.experiment / wanted.system / f"seed-{wanted.seed}"

    def superseded(self, folder: Path) -> Path:
        """Where a run or a corpus's examples go when one with other settings takes their place."""
        return self.results / "superseded" / folder.relative_to(self.results)
