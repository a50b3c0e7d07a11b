"""Small files of invented text, laid out as the papers' corpora are distributed."""

import csv
import gzip
import io
import json
from itertools import product
from pathlib import Path

from ruamel.yaml import YAML

from treewise.config.data import Dataset

SIZE = 16  # examples in each split
SPLITS = ("train", "dev", "test")

_PEOPLE = ("Mira", "Tomas", "Ines", "Pavel")
_VERBS = ("praised", "mocked")
_THINGS = ("bridge", "garden", "poster", "engine", "recipe", "ballad", "mural", "ferry")
_ZH_PEOPLE = ("小林", "老周", "阿梅", "王芳")
_ZH_VERBS = ("喜欢", "讨厌")
_ZH_THINGS = ("石桥", "花园", "海报", "机器", "菜谱", "民歌", "壁画", "渡船")

# Of "Mira praised the bridge that she saw ."
_TAGS = ("NNP", "VBD", "DT", "NN", "WDT", "PRP", "VBD", ".")
_HEADS = (2, 0, 4, 2, 7, 7, 4, 2)
_DEPRELS = ("nsubj", "ROOT", "det", "dobj", "dobj", "nsubj", "acl:relcl", "punct")
_PARSE = ("(TOP(S(NP*)", "(VP*", "(NP(NP*", "*)", "(SBAR(WHNP*)", "(S(NP*)", "(VP*)))))", "*))")
_MAIN_ROLES = ("(ARG0*)", "(V*)", "(ARG1*", "*", "*", "*", "*)", "*")
_CLAUSE_ROLES = ("*", "*", "(ARG1*", "*)", "(R-ARG1*)", "(ARG0*)", "(V*)", "*")
_ENTITIES = ("(PERSON)", "*", "(PRODUCT*", "*)", "*", "*", "*", "*")
_CHAINS = ("(1)", "-", "(2", "-", "-", "(1)", "2)", "-")


def project_datasets():
    """The datasets of the project's own params.yaml."""
    params = YAML(typ="safe").load(Path(__file__).parents[2] / "workflow/datasets.yaml")
    return {name: Dataset.model_validate(fields) for name, fields in params["datasets"].items()}


def write_supplied_datasets(root):
    """Write `root/data/<name>` for each supplied corpus, and for QQP and Zh. Literature.

    Those two are downloads in params.yaml, so this returns the `source` to give each instead.
    """
    writers = {
        "tacred": _tacred,
        "imdb": _imdb,
        "ifeng": _ifeng,
        "lcqmc": _lcqmc,
        "conll2012": _conll2012,
        "conll2005": _conll2005,
        "qqp": _qqp,
        "zh-literature": _zh_literature,
    }
    for name, files in writers.items():
        for relative, content in files():
            path = root / "data" / name / relative
            path.parent.mkdir(parents=True, exist_ok=True)
            data = content.encode()
            path.write_bytes(gzip.compress(data, mtime=0) if path.suffix == ".gz" else data)
    return {name: {"folder": f"data/{name}"} for name in ("qqp", "zh-literature")}


def _events(split, words=(_THINGS, _PEOPLE, _VERBS)):
    """(thing, person, verb), other ones in each split. Even places have the first verb."""
    start = SIZE * (*SPLITS, "brown").index(split)
    return list(product(*words))[start : start + SIZE]


def _zh_events(split):
    return _events(split, (_ZH_THINGS, _ZH_PEOPLE, _ZH_VERBS))


def _sentences(split):
    return [
        [person, verb, "the", thing, "that", "she", "saw", "."]
        for thing, person, verb in _events(split)
    ]


def _lines(lines):
    return "".join(f"{line}\n" for line in lines)


def _tacred():
    for split in SPLITS:
        records = [
            {
                "id": f"{split}{number:04x}",
                "docid": "invented",
                "relation": ("per:title", "no_relation")[number % 2],
                "token": words,
                **{"subj_start": 0, "subj_end": 0, "obj_start": 2, "obj_end": 3},
                **{"subj_type": "PERSON", "obj_type": "TITLE"},
                "stanford_pos": _TAGS,
                "stanford_ner": ["PERSON", *"O" * 7],
                "stanford_head": [str(head) for head in _HEADS] if split == "dev" else _HEADS,
                "stanford_deprel": _DEPRELS,
            }
            for number, words in enumerate(_sentences(split))
        ]
        yield f"data/json/{split}.json", json.dumps(records)


def _imdb():
    for split in SPLITS:
        rows = (
            f"ur{number}/\t\t\\tt{number}\t\t{(10, 1)[number % 2]}\t\t"
            f"{' '.join(words).lower()} <sssss> it was long -lrb- too long -rrb- . "
            for number, words in enumerate(_sentences(split))
        )
        yield f"dataset/imdb.{split}.txt.ss", _lines(rows)


def _ifeng():
    for split in ("train", "test"):
        content = io.StringIO()
        csv.writer(content, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(
            (number // 2 % 2 + 1, f"{person}{verb}{thing}", f'他说:"是的,{verb}。"\\n大家都知道。')
            for number, (thing, person, verb) in enumerate(_zh_events(split))
        )
        yield f"{split}.csv", content.getvalue()


def _lcqmc():
    for split in SPLITS:
        header = ["text_a\ttext_b\tlabel"] if split == "train" else []
        rows = (
            f"{person}喜欢{thing}吗？\t{person}是不是{verb}{thing}？\t{int(verb == '喜欢')}"
            for thing, person, verb in _zh_events(split)
        )
        yield f"{split}.txt", _lines([*header, *rows])


def _qqp():
    for split in SPLITS:
        rows = (
            f'{int(verb == "praised")}\t" Who praised the {thing} ?\t'
            f"Has {person} {verb} the {thing} -LRB- or not -RRB- ?\t{number}"
            for number, (thing, person, verb) in enumerate(_events(split))
        )
        yield f".data/quora/{split}.tsv", _lines(rows)


def _zh_literature():
    for split, folder in zip(SPLITS, ("Training", "Validation", "Testing"), strict=True):
        text, annotations = "", []
        for number, (thing, person, verb) in enumerate(_zh_events(split)):
            at, label = len(text), ("Use", "Near")[number % 2]
            text += f"{person}{verb}那个{thing[0]}\n{thing[1]}。"
            annotations += [
                f"T{2 * number}\tPerson-Name {at} {at + 2}\t{person}",
                f"T{2 * number + 1}\tThing-Nominal {at + 6} {at + 7};{at + 8} {at + 9}\t"
                f"{thing[0]} {thing[1]}",
                f"R{number}\t{label} Arg1:T{2 * number} Arg2:T{2 * number + 1}\t",
            ]
        yield f"relation_extraction/{folder}/1.txt", text
        yield f"relation_extraction/{folder}/1.ann", _lines(annotations)


def _at_predicates(first, second):
    return ("-", first, "-", "-", "-", "-", second, "-")


def _table(*columns):
    rows = zip(*columns, strict=True)
    return _lines("".join(f"{cell!s:>12} " for cell in row) for row in rows) + "\n"


def _conll2012():
    for split, folder in zip(SPLITS, ("train", "development", "test"), strict=True):
        document, content = f"nw/made/00/{split}_0001", ""
        for part in range(2):
            content += f"#begin document ({document}); part {part:03}\n"
            for words in _sentences(split)[part::2]:
                content += _table(
                    *([document] * 8, [part] * 8, range(8), words, _TAGS, _PARSE),
                    *(_at_predicates(words[1], "see"), _at_predicates("01", "01")),
                    *("-" * 8, "-" * 8, _ENTITIES, _MAIN_ROLES, _CLAUSE_ROLES, _CHAINS),
                )
            content += "#end document\n"
        annotations = f"conll-2012/v4/data/{folder}/data/english/annotations"
        yield f"{annotations}/{document}.v4_gold_conll", content


def _conll2005():
    names = ("train-set.gz", "dev-set.gz", "test.wsj", "test.brown")
    parse = [bit.replace("TOP", "S1") for bit in _PARSE]
    entities = ["(PER*)", *"*" * 7]
    roles = [[cell.replace("ARG", "A") for cell in cells] for cells in (_MAIN_ROLES, _CLAUSE_ROLES)]
    for split, name in zip((*SPLITS, "brown"), names, strict=True):
        senses = [] if split == "brown" else [_at_predicates("01", "01")]
        tables = (
            _table(words, _TAGS, parse, entities, *senses, _at_predicates(words[1], "see"), *roles)
            for words in _sentences(split)
        )
        yield name, "".join(tables)
