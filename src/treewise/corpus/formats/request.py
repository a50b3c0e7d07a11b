"""What a reader is asked for."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError

from treewise.common.errors import TreewiseError

_PLACES_NAMED = 8


class Options(BaseModel):
    """The options of every reader. A format with more of them subclasses this."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    encoding: str | None = None


Count = Callable[[str, str], None]  # takes what happened, and where
OptionsT = TypeVar("OptionsT", bound=Options)


@dataclass(frozen=True)
class Request:
    root: Path  # the dataset's folder
    files: list[Path]  # the split's files, `root` included
    split: str
    task: str
    options: Mapping[str, JsonValue]
    note: Callable[[str], None]  # reports anything dropped, realigned or skipped
    labelled: bool = True  # False for input to predict, which may lack its labels
    # The places of rows left out for an empty text, which a published count may include.
    empty_rows: list[str] = field(default_factory=list)

    def accept(self, schema: type[OptionsT], *tasks: str) -> OptionsT:
        """The validated options, provided that the task is one of those the format can give."""
        if self.task not in tasks:
            raise TreewiseError(
                f"this format cannot give the task {self.task!r}",
                f"Choose another format, or one of its tasks: {', '.join(tasks)}.",
            )
        known = list(schema.model_fields)
        for key in self.options:
            if key not in known:
                nearest = get_close_matches(key, known, n=1)
                hint = f"Did you mean {nearest[0]!r}? " if nearest else ""
                raise TreewiseError(
                    f"this format has no option {key!r}", f"{hint}It has: {', '.join(known)}."
                )
        try:
            return schema.model_validate(dict(self.options))
        except ValidationError as error:
            problem = error.errors()[0]
            raise TreewiseError(
                f"the option {'.'.join(map(str, problem['loc']))!r} is wrong: {problem['msg']}",
                "Correct it.",
            ) from None

    @contextmanager
    def tally(self) -> Iterator[Count]:
        """Count events in the block, and make one note of each kind at its end."""
        events: dict[str, list[str]] = defaultdict(list)
        yield lambda event, place: events[event].append(place)
        for event, occurrences in events.items():
            places = list(dict.fromkeys(occurrences))
            more = f" and {len(places) - _PLACES_NAMED} more" if places[_PLACES_NAMED:] else ""
            self.note(f"{event}: {len(occurrences):,} ({', '.join(places[:_PLACES_NAMED])}{more})")

    def name(self, path: Path) -> str:
        """A file's name for ids and notes, the same wherever the dataset's folder lies."""
        return path.relative_to(self.root).as_posix()
