"""Whether texts are in the language that their parser knows."""

from collections.abc import Sequence
from functools import cache
from math import ceil
from typing import Any

from treewise.corpus.records import Example

_SAMPLED_EXAMPLES = 200
_SAMPLED_CHARACTERS = 500
_FEWEST_BYTES = 200  # of less, the answer would be a guess
_SURE, _UNLIKELY = 0.8, 0.01


def sample_of(examples: Sequence[Example]) -> str:
    spread = examples[:: ceil(len(examples) / _SAMPLED_EXAMPLES)]
    return "\n".join(example.texts[0].raw[:_SAMPLED_CHARACTERS] for example in spread)


def other_language(examples: Sequence[Example], *known: str) -> str | None:
    """The texts' language, if it is clearly none of the `known` ones."""
    if len(sample := sample_of(examples).encode(errors="replace")) < _FEWEST_BYTES:
        return None
    chances: dict[str, float] = dict(_identifier().rank(sample))
    likeliest, codes = max(chances, key=chances.__getitem__), {code[:2] for code in known}
    # Of a language that the identifier lacks, it would name a neighbour.
    is_other = codes <= chances.keys() and all(chances[code] < _UNLIKELY for code in codes)
    return likeliest if is_other and chances[likeliest] > _SURE else None


def language_warning(examples: Sequence[Example], *known: str) -> str | None:
    if not (found := other_language(examples, *known)):
        return None
    return (
        f"The texts seem to be in the language {found!r}, and a parser for "
        f"{' or '.join(map(repr, known))} would give them wrong trees. Train with --lang {found}; "
        "--parser names a parser of your own."
    )


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
