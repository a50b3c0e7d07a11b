"""Groups and near-duplicates. All texts are synthetic."""

import csv
import random
from collections import Counter
from itertools import combinations, pairwise, product

import pytest
from support.commands import rows_for
from support.project import REPOSITORY

from treewise.common.errors import TreewiseError
from treewise.corpus.checks import overlap_warnings
from treewise.corpus.control import generate
from treewise.corpus.duplicates import grouping
from treewise.corpus.folds import draw_folds
from treewise.corpus.groups import document_of, groups_of, held_out_groups
from treewise.corpus.records import Example, Instance, Text
from treewise.corpus.similarity import similar_pairs
from treewise.corpus.storage import write_records, write_summary
from treewise.corpus.userfiles import opened

FERRY = "The old ferry still crosses the strait twice a day in all but the worst weather"
CHINESE = "这家餐厅的服务非常周到而且菜的味道也很不错下次还会再来"


def example(*texts, id="1", group="", label="a"):
    return Example(id, tuple(map(Text, texts)), (Instance(label),), group=group)


@pytest.mark.parametrize(
    ("one", "other", "together"),
    [
        (["It's a note book."], ["ITS  a notebook!!"], True),
        (["Good film"], ["RT @ann_b: good film"], True),
        (["很好。"], ["很 好!"], True),
        ([FERRY], [FERRY.replace("twice", "once")], True),
        ([FERRY], [f"{FERRY}, they say"], True),
        ([CHINESE], [CHINESE.replace("周到", "热情")], True),
        (["Is it far?", "How far is it?"], ["how far is it", "is it far"], True),
        ([FERRY, "Is it late?"], ["Is it late?", FERRY.replace("old", "new")], True),
        (["The film was very good."], ["The film was very bad."], False),
        (["菜的味道很好"], ["菜的味道很差"], False),
        (["Nice \N{THUMBS UP SIGN}"], ["Nice \N{THUMBS DOWN SIGN}"], False),
        ([":)"], [":("], False),
        ([FERRY], [" ".join(sorted(FERRY.split()))], False),
        (["Is it far?", "How far is it?"], ["Is it far?", "Is it late?"], False),
    ],
)
def test_what_is_a_copy(one, other, together):
    assert grouping([example(*one), example(*other)]).numbers == [0, 0 if together else 1]


def test_the_pairs_are_those_that_comparing_all_finds():
    rng, texts = random.Random(0), []
    for _ in range(200):
        words = [str(rng.randrange(300)) for _ in range(rng.randint(5, 40))]
        for _ in range(3):
            texts.append(" ".join(words))
            words[rng.randrange(len(words))] = str(rng.randrange(300))
    bigrams = [set(pairwise(text.split())) for text in texts]
    expected = {
        (i, j)
        for (i, a), (j, b) in combinations(enumerate(bigrams), 2)
        if min(len(a), len(b)) >= 9 and 5 * len(a & b) >= 4 * max(len(a), len(b))
    }
    found = set(map(tuple, similar_pairs(texts).T.tolist()))
    assert found <= expected
    assert len(found) >= 0.99 * len(expected) > 300


def test_templates_do_not_chain_but_their_copies_stay_together():
    with (REPOSITORY / "docs/synthetic-reviews.csv").open() as stream:
        reviews = [row["text"] for row in csv.DictReader(stream)]
    for texts in (
        reviews,
        [row["text"] for row in rows_for("document")],
        [one.texts[0].raw for one in generate("document", {"train": 300})["train"]],
        [f"{a} {FERRY} {b}" for a, b in product(range(15), repeat=2)],
    ):
        numbers = groups_of([example(text) for text in [*texts, texts[0].upper()]])
        assert numbers[0] == numbers[-1]
        assert max(Counter(numbers).values()) <= 10


def test_a_stock_phrase_does_not_chain_the_authors_but_a_copied_text_joins_two():
    authors = [example("Thanks!", group=str(number)) for number in range(30)]
    copies = [example(FERRY, group="3"), example(FERRY, group="7")]
    numbers = groups_of(authors + copies)
    assert (len(set(numbers)), numbers[3]) == (29, numbers[7])


@pytest.mark.parametrize(
    ("format", "id", "document"),
    [
        ("brat", "Testing/12:R3", "Testing/12"),
        ("gum", "GUM_bio_byron:7", "GUM_bio_byron"),
        ("ewt", "email/enron:2", "email/enron"),
        ("conll2012", "bc/cctv/00/cctv_0001:3:12", "bc/cctv/00/cctv_0001"),
        ("delimited", "train.tsv:3", ""),
    ],
)
def test_documents(format, id, document):
    assert document_of(example("x", id=id), format) == document


def test_the_groups_that_are_resampled_are_those_that_folds_keep_whole(tmp_path):
    splits = {
        name: [example(f"{name} {n}", id=f"d{n // 4}:{n}", label="ab"[n % 2]) for n in range(size)]
        for name, size in {"train": 48, "dev": 4, "test": 8, "other": 4}.items()
    }
    for name, examples in splits.items():
        write_records(tmp_path / f"{name}.jsonl.gz", examples)
    write_summary(tmp_path, dict.fromkeys(splits, 1), [], "", {})
    assert [*held_out_groups(tmp_path, "gum", "test", None).values()] == [0] * 4 + [1] * 4
    assert [*held_out_groups(tmp_path, "gum", "other", 3)] == [e.id for e in splits["other"]]
    groups = held_out_groups(tmp_path, "gum", "test", 3)
    assert (len(groups), groups["train/d0:0"]) == (60, groups["test/d0:3"])
    folds = draw_folds(splits, "gum", 3)
    tested = [group for fold in folds for group in {groups[key] for key in fold["test"]}]
    assert sorted(tested) == [*range(12)]


def test_what_given_splits_share_is_reported():
    train = [example(FERRY, group="ann"), example("One")]
    test = [example(f"{FERRY} now", id="near"), example("Two", id="own", group="Ann")]
    warnings = overlap_warnings({"train": train, "dev": [example("Three")], "test": test})
    assert [warning.partition(";")[0] for warning in warnings] == [
        "test: 1 of 2 examples have an equal or near-duplicate text in train, such as example near",
        "test: 1 of 2 examples have their group or document in train, such as example own",
    ]


@pytest.fixture
def groups_in(tmp_path):
    def read(content, task="document", labelled=True, note=print, name="rows.csv", **options):
        (tmp_path / name).write_text(content)
        with opened(tmp_path / name, options) as source:
            return [one.group for one in source.examples(task, labelled, note)]

    return read


def test_a_group_column_is_read_only_when_named_and_only_with_labels(groups_in):
    rows, notes = "text,label,Group\nFine,a,7\nPoor,b,7.0\nDull,b, \n", []
    assert groups_in(rows) == ["", "", ""]
    assert groups_in(rows, group_column="group", note=notes.append) == ["7", "7", ""]
    assert notes[0].startswith("examples with a blank group")
    assert groups_in("ann,It is fine,a\nbo,It is poor,a\n", group_column="1") == ["ann", "bo"]
    assert groups_in('{"text": "x", "label": 1, "by": 4}', name="r.jsonl", group_column="by") == [
        "4"
    ]
    assert groups_in("text\nFine\n", labelled=False, group_column="author") == [""]
    with pytest.raises(TreewiseError, match=r"no column 'author' .* --group-column"):
        groups_in(rows, group_column="author")
    with pytest.raises(TreewiseError, match="label column is also the group column"):
        groups_in(rows, group_column="label")


def test_rows_about_one_text_are_one_example_unless_their_groups_differ(groups_in):
    rows = (
        "text,label,doc\n<e1>A</e1> b,x,\nA <e1>b</e1>,y,d1\n<e1>A</e1> b,x,d2\nA <e1>b</e1>,y,\n"
    )
    assert groups_in(rows, "entity", group_column="doc") == ["d1", "d2"]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        (lambda n: n // 2, lambda n: 1000 + n, 100),
        (lambda n: n, lambda n: 1000 + n // 4, 50),
        (lambda n: n // 5, lambda n: 1000 + n % 3, 40),  # three second texts chain them all
        (lambda n: n % 2, lambda n: 1000 + n, 200),  # two prompts
    ],
)
def test_pairs_that_share_a_text_are_one_group_unless_it_is_giant(first, second, expected):
    pairs = [Example(str(n), (Text(f"t{first(n)}"), Text(f"t{second(n)}")), ()) for n in range(200)]
    assert len(set(groups_of(pairs))) == expected
