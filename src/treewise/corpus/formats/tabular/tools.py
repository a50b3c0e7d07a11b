"""The JSON that annotation tools and relation corpora write: each maps to `Annotated`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, NamedTuple
from unicodedata import east_asian_width

from treewise.common.errors import TreewiseError
from treewise.corpus.brackets import unescape
from treewise.corpus.formats.tabular.table import Context, LeftOut
from treewise.corpus.formats.tabular.values import folded

Record = Mapping[str, Any]
_ANSWERS = {"accept": "", "reject": "rejected rows", "ignore": "ignored rows"}
_DUIE = ("subject", "predicate", "object")
_TRIPLE_LISTS = ("triple_list", "spo_list", "relationMentions")
_ONE_QUESTION = "If rejected rows are the other class, pass --label-column answer."
_NOT_ANNOTATED = LeftOut("tasks that were skipped or not annotated")


class Mention(NamedTuple):
    start: Any = None  # in characters. Without offsets, it is found by its text
    end: Any = None
    type: Any = None
    text: Any = None


@dataclass
class Annotated:
    """One record, whichever tool wrote it."""

    columns: dict[str, Any] = field(default_factory=dict)  # besides the record's own
    mentions: list[Mention] = field(default_factory=list)
    relations: list[tuple[Mention, Mention, Any]] = field(default_factory=list)
    left_out: LeftOut | TreewiseError | None = None  # why its label does not count


class _Words:
    """Tokens as one text, with no space between two Chinese ones."""

    def __init__(self, tokens: Sequence[str]) -> None:
        self.text, self._spans = "", []
        for token in map(unescape, tokens):
            joint = self.text[-1:] + token[:1]
            if self.text and any(east_asian_width(c) not in "WF" for c in joint):
                self.text += " "
            self._spans.append((len(self.text), len(self.text) + len(token)))
            self.text += token

    def mention(self, first: int, last: int, type: Any = None) -> Mention:
        if not 0 <= first <= last < len(self._spans):
            cause = f"the words {first} to {last} lie outside the {len(self._spans)} words"
            raise TreewiseError(cause, "Correct the span.")
        start, end = self._spans[first][0], self._spans[last][1]
        return Mention(start, end, type, self.text[start:end])


def _label_studio(task: Record, _: Context) -> Annotated:
    data = task["data"]
    columns = {"text": next(iter(data.values()))} if len(data) == 1 else dict(data)
    done = [one for one in task["annotations"] if not one.get("was_cancelled")]
    if not done:
        return Annotated(columns, left_out=_NOT_ANNOTATED)
    trusted = [one for one in done if one.get("ground_truth")] or done
    first, *others = (_studio_results(one["result"], columns) for one in trusted)
    if any(other != first for other in others):
        remedy = "Mark one as the ground truth, or delete the others."
        first.left_out = TreewiseError("the task's annotations disagree", remedy)
    return first


def _studio_results(results: Sequence[Record], columns: dict[str, Any]) -> Annotated:
    labels: list[Any] = []
    mentions, links = {}, []
    for result in results:
        value = result.get("value", {})
        if "from_id" in result:
            ends = result["from_id"], result["to_id"]
            links.append((ends[::-1] if result.get("direction") == "left" else ends, result))
        elif "labels" in value:
            mentions[result["id"]] = _studio_span(value)
        elif "start" not in value:
            labels += _studio_classes(value)
    relations = [(mentions[a], mentions[b], link.get("labels")) for (a, b), link in links]
    return Annotated(
        columns | {"label": labels}, sorted(mentions.values(), key=str), sorted(relations, key=str)
    )


def _studio_classes(value: Record) -> list[Any]:
    paths = [" > ".join(path) for path in value.get("taxonomy", ())]
    return value.get("choices") or paths or [value[key] for key in ("rating",) if key in value]


def _label_studio_min(task: Record, context: Context) -> Annotated:
    """Each control has a key of its own, whatever the project calls it."""
    if context.task == "relation":
        cause = "Label Studio's JSON-MIN leaves the relations out"
        raise TreewiseError(cause, "Export the project as JSON.")
    found = Annotated()
    if not task.get("annotation_id"):
        found.left_out = _NOT_ANNOTATED
    for key, value in task.items():
        for result in value if isinstance(value, list) else [value]:
            if isinstance(result, dict) and {"start", "labels"} <= result.keys():
                found.mentions.append(_studio_span(result))
            elif isinstance(result, dict) and (classes := _studio_classes(result)):
                found.columns[key] = classes
    return found


def _studio_span(value: Record) -> Mention:
    return Mention(value["start"], value["end"], _only(value["labels"]), value.get("text"))


def _only(values: Sequence[Any]) -> Any:
    return values[0] if len(values) == 1 else values


def _doccano(record: Record, _: Context) -> Annotated:
    spans = record.get("entities", record.get("label", record.get("labels", ())))
    mentions = {}
    for number, span in enumerate(spans):
        if isinstance(span, dict):
            mention = Mention(span["start_offset"], span["end_offset"], span["label"])
            mentions[span.get("id", number)] = mention
        else:
            mentions[number] = Mention(*span)
    links = record.get("relations", ())
    relations = [(mentions[one["from_id"]], mentions[one["to_id"]], one["type"]) for one in links]
    return Annotated({}, [*mentions.values()], relations)


def _spacy_span(span: Record) -> Mention:
    return Mention(span["start"], span["end"], span.get("label"), span.get("text"))


def _prodigy(record: Record, context: Context) -> Annotated:
    answer, is_the_label = record["answer"], folded(context.options.label_column) == "answer"
    if answer not in _ANSWERS:
        raise TreewiseError(f"the answer is {answer!r:.40}", f"Give one of {', '.join(_ANSWERS)}.")
    reason = "" if is_the_label and answer == "reject" else _ANSWERS[answer]
    return Annotated(
        {"label": record["accept"]} if "accept" in record else {},
        [*map(_spacy_span, record.get("spans") or ())],
        [
            (_spacy_span(one["head_span"]), _spacy_span(one["child_span"]), one["label"])
            for one in record.get("relations", ())
        ],
        LeftOut(reason, _ONE_QUESTION if answer == "reject" else "") if reason else None,
    )


def _spacy(record: Record, _: Context) -> Annotated:
    scores = record.get("cats") or {}
    labels = [name for name, score in scores.items() if score >= 0.5]
    labels = labels or [f"not {name}" for name in scores if len(scores) == 1]
    groups = record.get("spans") or {}
    spans = record.get("ents") or groups.get("sc") or [*chain.from_iterable(groups.values())]
    # With their words, the offsets are known to count as Python does.
    quoted = (span | {"text": record["text"][span["start"] : span["end"]]} for span in spans)
    return Annotated({"label": labels}, [*map(_spacy_span, quoted)])


def _doccano_intents(record: Record, _: Context) -> Annotated:
    return Annotated({"label": record["cats"]})


def _spert(record: Record, _: Context) -> Annotated:
    words = _Words(record["tokens"])
    mentions = [words.mention(e["start"], e["end"] - 1, e["type"]) for e in record["entities"]]
    relations = [(mentions[r["head"]], mentions[r["tail"]], r["type"]) for r in record["relations"]]
    return Annotated({"text": words.text}, mentions, relations)


def _dygie(record: Record, _: Context) -> Iterator[Annotated]:
    """Words are counted through the document, and each sentence is a text."""
    before, nothing = 0, [()] * len(record["sentences"])
    layers = record["sentences"], record.get("ner", nothing), record.get("relations", nothing)
    for tokens, entities, links in zip(*layers, strict=True):
        words, types = _Words(tokens), {(a, b): type for a, b, type, *_ in entities}
        places = [*types, *(place for a, b, c, d, *_ in links for place in ((a, b), (c, d)))]
        at = {(a, b): words.mention(a - before, b - before, types.get((a, b))) for a, b in places}
        relations = [(at[a, b], at[c, d], label) for a, b, c, d, label, *_ in links]
        yield Annotated({"text": words.text}, [at[place] for place in types], relations)
        before += len(tokens)


def _head_and_tail(record: Record, _: Context) -> Annotated:
    """OpenNRE gives a range of words or of characters, and FewRel lists each word's number."""
    tokens, label = record.get("token", record.get("tokens")), record.get("relation")
    words = _Words(tokens or ())

    def mention(entity: Any) -> Mention:
        if isinstance(entity, list):
            return words.mention(entity[2][0][0], entity[2][0][-1])
        start, end = entity["pos"]
        if tokens:
            return words.mention(start, end - 1, entity.get("type"))
        return Mention(start, end, entity.get("type"), entity.get("name"))

    relation = mention(record["h"]), mention(record["t"]), label
    return Annotated({"text": words.text} if tokens else {}, relations=[relation])


def _triples(record: Record, _: Context) -> Annotated:
    """CasRel lists (subject, label, object); DuIE and CoType's NYT name the three."""

    def relation(one: Any) -> tuple[Mention, Mention, Any]:
        if isinstance(one, dict):
            keys = ("em1Text", "label", "em2Text") if "label" in one else _DUIE
            one = [one[key] for key in keys]
        target = one[2]["@value"] if isinstance(one[2], dict) else one[2]
        return Mention(text=one[0]), Mention(text=target), one[1]

    (triples,) = (record[key] for key in _TRIPLE_LISTS if key in record)
    text = {"text": record["sentText"]} if "sentText" in record else {}
    return Annotated(text, relations=[*map(relation, triples)])


@dataclass(frozen=True)
class Tool:
    name: str
    tasks: tuple[str, ...]
    wrote: Callable[[Record], Any]
    annotated: Callable[[Record, Context], Annotated | Iterator[Annotated]]


def _has(*keys: str) -> Callable[[Record], bool]:
    return lambda record: all(isinstance(record.get(key), list | dict) for key in keys)


def _has_cats(kind: type) -> Callable[[Record], bool]:
    return lambda record: "label" not in record and isinstance(record.get("cats"), kind)


def _is_studio_min(record: Record) -> bool:
    return {"annotation_id", "annotator"} <= record.keys()


def _has_doccanos_spans(record: Record) -> bool:
    spans = (record.get(key) for key in ("entities", "label", "labels"))
    firsts = (found[0] for found in spans if found and isinstance(found, list))
    return any(
        "start_offset" in one if isinstance(one, dict) else isinstance(one, list) for one in firsts
    )


def _is_prodigys(record: Record) -> bool:
    return str(record.get("answer")) in _ANSWERS and bool(record.keys() & {"_input_hash", "label"})


WITH_SPANS = ("relation", "entity")
_ALL = ("document", "pair", *WITH_SPANS)
TOOLS = (
    Tool("Label Studio", _ALL, _has("data", "annotations"), _label_studio),
    Tool("Prodigy", _ALL, _is_prodigys, _prodigy),
    Tool("Label Studio (JSON-MIN)", _ALL, _is_studio_min, _label_studio_min),
    Tool("doccano", ("document",), _has_cats(list), _doccano_intents),
    Tool("spaCy", ("document",), _has_cats(dict), _spacy),
    Tool("spaCy", ("entity",), lambda r: _has("ents")(r) or type(r.get("spans")) is dict, _spacy),
    Tool("DyGIE++", WITH_SPANS, lambda r: "doc_key" in r and _has("sentences")(r), _dygie),
    Tool("doccano", WITH_SPANS, _has_doccanos_spans, _doccano),
    Tool("SpERT", WITH_SPANS, _has("tokens", "entities", "relations"), _spert),
    Tool("OpenNRE or FewRel", ("relation",), _has("h", "t"), _head_and_tail),
    Tool("triples", ("relation",), lambda r: any(_has(k)(r) for k in _TRIPLE_LISTS), _triples),
)
