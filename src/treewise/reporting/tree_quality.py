"""What the page and the figure both say of a curve over the trees' quality."""

from collections.abc import Sequence

from treewise.analysis.systems import System
from treewise.analysis.variations import TreeQuality
from treewise.common.tasks import TASKS
from treewise.reporting.table import distinct


def tree_parts(system: System) -> str:
    """What an attachment score counts."""
    return "heads" if system.kind.structure == "dependencies" else "brackets"


def parser_point_notes(points: Sequence[TreeQuality]) -> list[str]:
    if not (parsers := distinct(point.parser for point in points)):
        return []
    notes = [
        f"A hollow marker is a parser's trees, against the corpus's own: {', '.join(parsers)}."
    ]
    if TASKS[points[0].system.task].labels_spans:
        notes.append("Redrawn trees keep every span as a candidate; a parser's lose some.")
    return notes
