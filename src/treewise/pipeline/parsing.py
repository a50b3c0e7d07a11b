"""The steps that parse a corpus: in shards, through a cache, and then into one file."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from treewise.common import packs
from treewise.common.files import damaged, read_json, write_json, write_text
from treewise.config.data import Parser
from treewise.corpus.records import Example, Text
from treewise.corpus.storage import read_splits, read_texts, source_name, write_records
from treewise.parsing.cached import cached_parses, read_parses

FORMAT_VERSION = 1
_TEXTS = "texts.jsonl.gz"
log = logging.getLogger(__name__)


def parse(
    output: Path,
    examples: Path,
    parser: Path,
    settings: Parser,
    language: str,
    one_sentence: bool,
    cache: str,
    shard: tuple[int, int],
) -> None:
    number, count = shard
    texts = _distinct_texts(read_splits(examples.parent))
    own = [text for text in texts if packs.key_of(text.raw) % count == number - 1]
    turn = f"{source_name(examples.parent)}-{output.name}"
    cached_parses(own, settings, language, one_sentence, Path(cache), turn)
    write_text(output, "")


def gather_parses(
    output: Path,
    examples: Path,
    shards: list[Path] | None,
    settings: Parser,
    language: str,
    one_sentence: bool,
    cache: str,
    earlier: list[str],
) -> None:
    """`earlier` are the shards that release 1 made of this corpus, if they are here."""
    texts = _distinct_texts(read_splits(examples.parent))
    if earlier:
        parses = _matched([*texts], [Path(shard).with_name(_TEXTS) for shard in earlier])
        rejected = [line for shard in earlier for line in rejected_texts(Path(shard))]
    else:
        turn = source_name(examples.parent)
        found = read_parses(
            cached_parses(texts, settings, language, one_sentence, Path(cache), turn)
        )
        parses = {text: found[text].text for text in texts}
        rejected = [f"{texts[t]}: {found[t].problem}" for t in texts if found[t].problem]
    for problem in rejected:
        log.warning("the parser rejected %s; it is kept without a tree", problem)
    write_records(output.with_name(_TEXTS), (parses[text] for text in texts))
    write_json(output, {"rejected": rejected}, FORMAT_VERSION)


def rejected_texts(parsed: Path) -> list[str]:
    return list(read_json(parsed, FORMAT_VERSION)["rejected"])


def parsed_splits(examples: Path, parsed: Path) -> dict[str, list[Example]]:
    """The corpus, each text replaced by its parse."""
    splits = read_splits(examples.parent)
    parses = _matched([*_distinct_texts(splits)], [parsed.with_name(_TEXTS)])
    return {
        name: [replace(e, texts=tuple(parses[text] for text in e.texts)) for e in own]
        for name, own in splits.items()
    }


def _matched(texts: list[Text], files: list[Path]) -> dict[Text, Text]:
    """Each text's parse. The texts were dealt to the files in turn."""
    parses: dict[Text, Text] = {}
    for number, path in enumerate(files):
        try:
            parses.update(zip(texts[number :: len(files)], read_texts(path), strict=True))
        except ValueError:
            raise damaged(path) from None
    return parses


def _distinct_texts(splits: Mapping[str, list[Example]]) -> dict[Text, str]:
    """Each text once, with the first example that has it."""
    named: dict[Text, str] = {}
    for split, examples in splits.items():
        for example in examples:
            for text in example.texts:
                named.setdefault(text, f"{split} example {example.id}")
    return named
