import hashlib
from collections import Counter, defaultdict
from functools import cache
from itertools import combinations, pairwise, product

import pytest

from treewise.common.errors import TreewiseError
from treewise.common.tasks import TASKS
from treewise.corpus import control
from treewise.corpus.control import flat_ceiling, generate
from treewise.corpus.metrics import headline, score_labels
from treewise.corpus.records import ROOT, check_heads
from treewise.corpus.trees import binarize, project

every_task = pytest.mark.parametrize("task", TASKS)


@cache
def corpus(task):
    return generate(task, {})


def minimal_pairs(examples):
    groups = defaultdict(list)
    for example in examples:
        if example.part == "attachment":
            groups[tuple(text.raw for text in example.texts)].append(example)
    return list(groups.values())


def nodes(text, direction="right"):
    return {text.characters(*span) for span in binarize(text.tree, direction).spans}


def sentences(text):
    return [text.words[a:b] for a, b in pairwise((*text.sentence_starts, len(text.tokens)))]


@every_task
def test_splits_have_their_sizes_and_share_no_sentence(task):
    seen = set()
    for split, examples in corpus(task).items():
        size = {"train": 600, "dev": 200, "test": 400}[split]
        assert len({example.id for example in examples}) == size
        assert Counter(e.part for e in examples) == {"lexical": size / 2, "attachment": size / 2}
        own = {tuple(s) for e in examples for text in e.texts for s in sentences(text)}
        assert not own & seen
        assert all(6 <= len(sentence) <= 14 for sentence in own)
        seen |= own


@every_task
def test_the_two_trees_agree(task):
    for text in (text for example in corpus(task)["dev"] for text in example.texts):
        check_heads(text.heads)
        assert text.heads.count(ROOT) in ((2, 3) if task == "document" else (1,))
        assert len(text.pos) == len(text.ner) == len(text.deprels) == len(text.tokens)
        assert set(project(text.heads, None, None).spans) <= set(text.tree.spans)


@every_task
def test_minimal_pairs_differ_only_in_trees_and_labels(task):
    for first, second in minimal_pairs(corpus(task)["dev"]):
        a, b = first.texts[0], second.texts[0]
        assert (a.tokens, a.pos, a.ner) == (b.tokens, b.pos, b.ner)
        assert a.heads != b.heads
        assert all(nodes(a, side) != nodes(b, side) for side in ("left", "right"))
        assert first.instances != second.instances
        assert task == "srl" or first.instances[0].spans == second.instances[0].spans
        for example in (first, second):
            spans = {span for instance in example.instances for span in instance.spans}
            assert spans <= nodes(example.texts[0], "left") & nodes(example.texts[0])


@every_task
def test_one_word_gives_the_label_in_the_lexical_part(task):
    examples = [e for e in corpus(task)["train"] if e.part == "lexical"]
    bags = [({w for text in e.texts for w in text.words}, e.instances[-1].label) for e in examples]
    labels_of = defaultdict(list)
    for bag, label in bags:
        for word in bag:
            labels_of[word].append(label)
    cues = {word for word, labels in labels_of.items() if len(labels) > 5 and len({*labels}) == 1}
    assert all(bag & cues for bag, _ in bags)
    assert len({*Counter(label for _, label in bags).values()}) == 1


def test_a_few_mentions_are_not_constituents():
    crossing = [
        example.part
        for example in corpus("entity")["train"]
        if example.instances[0].spans[0]
        not in nodes(example.texts[0], "left") | nodes(example.texts[0])
    ]
    assert set(crossing) == {"lexical"}
    assert 6 <= len(crossing) <= 30


def decisions(example):
    """The gold label of each decision, under all that a model without the tree knows of it."""
    raws = tuple(text.raw for text in example.texts)
    candidates = {
        (raws, (predicate, node)): ""
        for predicate in example.predicates
        for node in nodes(example.texts[0])
    }
    return candidates | {(raws, instance.spans): instance.label for instance in example.instances}


@every_task
def test_the_ceiling_is_the_best_of_all_flat_models(task):
    metric = {"relation": "macro-f1", "document": "accuracy", "pair": "accuracy"}.get(
        task, "span-f1"
    )
    pairs = minimal_pairs(corpus(task)["test"])[: 1 if task == "srl" else 4]
    rows = [row for pair in pairs for example in pair for row in decisions(example).items()]
    # Any other label is wrong in both readings, and so no better than none.
    labels = {key: {label for k, label in rows if k == key} - {""} for key, _ in rows}
    sizes = (0, 1, 2) if TASKS[task].head == "probe" else (0, 1)
    choices = [[c for n in sizes for c in combinations(own, n)] for own in labels.values()]

    def score(answers):
        model = dict(zip(labels, answers, strict=True))
        table = [
            (gold if position == 0 else "", predicted)
            for key, gold in rows
            for position, predicted in enumerate(
                sorted(model[key], key=lambda label: label != gold) or [""]
            )
        ]
        return score_labels(metric, *zip(*table, strict=True))[headline(metric)]

    assert max(map(score, product(*choices))) == pytest.approx(flat_ceiling(task))


def test_output_is_pinned():
    """Fails under any dependence on hash randomisation or on the Python version."""
    corpora = [generate(task, {"train": 9, "dev": 4, "test": 6, "seed": 1}) for task in TASKS]
    shown = repr(corpora).replace(", group=''", "")
    assert hashlib.sha256(shown.encode()).hexdigest()[:12] == "f854e4836049"


def test_the_test_set_follows_the_seed_but_not_the_training_size():
    assert generate("pair", {"train": 5})["test"] == corpus("pair")["test"]
    assert generate("pair", {"train": 5, "seed": 1})["test"] != corpus("pair")["test"]


@pytest.mark.parametrize("options", [{"tarin": 9}, {"dev": 3}, {"test": "9"}, {"seed": True}])
def test_bad_options_are_named(options):
    with pytest.raises(TreewiseError, match=next(iter(options))):
        generate("document", options)


def test_running_out_of_sentences_is_an_error(monkeypatch):
    monkeypatch.setattr(control.Grammar, "pick", lambda _, items: items[0])
    with pytest.raises(TreewiseError, match="run out"):
        generate("entity", {})
