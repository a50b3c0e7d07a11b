"""The same invented annotations, as each tool writes them."""

import json

# Words, the subject's and the object's ranges of them, and the relation.
FACTS = [
    (["Ada", "Voss", "founded", "Kelp", "Labs", "."], (0, 2), (3, 5), "founded"),
    (["Last", "year", "Orla", "left", "Pine", "Bank", "."], (2, 3), (4, 6), "left"),
    (["Tide", "Co", "was", "founded", "by", "Ravi", "."], (5, 6), (0, 2), "founded"),
]
RELATIONS = [
    ("founded", "Ada Voss", "Kelp Labs"),
    ("left", "Orla", "Pine Bank"),
    ("founded", "Ravi", "Tide Co"),
]
REVIEWS = [("A warm, quiet room", "pos"), ("The lift was broken", "neg"), ("Fine view", "pos")]


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def _facts():
    for words, *ranges, label in FACTS:
        spans = [
            {
                "start": sum(len(word) + 1 for word in words[:first]),
                "end": len(" ".join(words[:past])),
                "text": " ".join(words[first:past]),
            }
            for first, past in ranges
        ]
        yield " ".join(words), *spans, label


def studio_task(text, *results, **annotation):
    return {"data": {"text": text}, "annotations": [{"result": results, **annotation}]}


def choice(label):
    return {"type": "choices", "value": {"choices": [label]}}


def _studio(text, subject, target, label):
    return studio_task(
        text,
        {"id": "o", "value": target | {"labels": ["ORG"]}},
        {"id": "s", "value": subject | {"labels": ["PER"]}},
        {"from_id": "o", "to_id": "s", "direction": "left", "labels": [label]},
    )


def _doccano(text, subject, target, label):
    entities = [
        {"id": id, "label": type, "start_offset": span["start"], "end_offset": span["end"]}
        for id, type, span in ((8, "ORG", target), (5, "PER", subject))
    ]
    link = {"from_id": 5, "to_id": 8, "type": label}
    return {"text": text, "entities": entities, "relations": [link]}


def _prodigy(text, subject, target, label):
    link = {"head_span": subject, "child_span": target, "label": label}
    return {"text": text, "_input_hash": 1, "relations": [link], "answer": "accept"}


def _opennre(text, subject, target, label):
    head, tail = ({"name": s["text"], "pos": [s["start"], s["end"]]} for s in (subject, target))
    return {"text": text, "h": head, "t": tail, "relation": label}


def _spert(words, subject, target, label):
    entities = [{"type": "X", "start": start, "end": end} for start, end in (target, subject)]
    link = {"type": label, "head": 1, "tail": 0}
    return {"tokens": words, "entities": entities, "relations": [link]}


def _dygie():
    links, before = [], 0
    for words, (a, b), (c, d), label in FACTS:
        links.append([[a + before, b + before - 1, c + before, d + before - 1, label]])
        before += len(words)
    return {"doc_key": "d", "sentences": [words for words, *_ in FACTS], "relations": links}


def _fewrel():
    by_label = {}
    for words, *ranges, label in FACTS:
        head, tail = (["name", "Q1", [[*range(*each)]]] for each in ranges)
        by_label.setdefault(label, []).append({"tokens": words, "h": head, "t": tail})
    return by_label


def _like_tacred(words, subject, target, label):
    ends = {"head_start": subject[0], "head_end": subject[1] - 1}
    return {
        "tokens": words,
        "label": label,
        "tail_start": target[0],
        "tail_end": target[1] - 1,
    } | ends


OF_RELATIONS = {
    "studio.json": json.dumps([_studio(*fact) for fact in _facts()]),
    "doccano.jsonl": lines(_doccano(*fact) for fact in _facts()),
    "prodigy.jsonl": lines(_prodigy(*fact) for fact in _facts()),
    "spert.json": json.dumps([_spert(*fact) for fact in FACTS]),
    "dygie.json": lines([_dygie()]),
    "fewrel.json": json.dumps(_fewrel()),
    "opennre-characters.txt": lines(_opennre(*fact) for fact in _facts()),
    "opennre-words.txt": lines(
        {"token": words, "h": {"pos": h}, "t": {"pos": t}, "relation": label}
        for words, h, t, label in FACTS
    ),
    "like-tacred.jsonl": lines(_like_tacred(*fact) for fact in FACTS),
    "triples.json": json.dumps(
        [{"text": text, "triple_list": [[s["text"], r, t["text"]]]} for text, s, t, r in _facts()]
    ),
    "strings.csv": "sentence,head,tail,relation\n"
    + "".join(f"{text},{s['text']},{t['text']},{label}\n" for text, s, t, label in _facts()),
}
OF_REVIEWS = {
    "studio.json": json.dumps([studio_task(text, choice(label)) for text, label in REVIEWS]),
    "doccano.jsonl": lines({"text": text, "label": [label]} for text, label in REVIEWS),
    "prodigy.jsonl": lines(
        {"text": text, "accept": [label], "answer": "accept", "_input_hash": 1}
        for text, label in REVIEWS
    ),
    "spacy.jsonl": lines(
        {"text": text, "cats": {"pos": 0.0, "neg": 0.0, label: 1.0}} for text, label in REVIEWS
    ),
    "fasttext.txt": "".join(f"__label__{label} {text}\n" for text, label in REVIEWS),
    "clue.json": lines({"sentence": text, "label": label} for text, label in REVIEWS),
}
