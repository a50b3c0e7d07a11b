"""Figures quoted from the two papers, as printed. Nothing here was measured by treewise."""

from dataclasses import dataclass, field

from treewise.config.selection import SelectedDataset
from treewise.reporting.labels import data_kind

SCH_PAPER = "Wang et al. (2020)"
HTNN_PAPER = "Zhou et al. (2022), poster"

Scores = dict[str, float]  # by the names in results.csv


@dataclass(frozen=True)
class Quoted:
    """What a paper reports on one test set."""

    dataset: str
    title: str
    task: str
    source: str
    systems: dict[tuple[str, str], Scores]  # by model and loss
    prior_work: dict[str, Scores] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


def _scores(names: tuple[str, ...], row: float | tuple[float | None, ...]) -> Scores:
    values = row if isinstance(row, tuple) else (row,)
    return {name: value for name, value in zip(names, values, strict=True) if value is not None}


_Figures = float | tuple[float | None, ...]
_SCH_ROWS = [
    ("bilstm", "ce"),
    ("depgcn-in", "ce"),
    ("depgcn-in", "sch"),
    ("depgcn-ex", "ce"),
    ("depgcn-ex", "sch"),
]
SCH_TABLES = {"tacred": 3, "zh-literature": 4, "imdb": 5, "ifeng": 5, "qqp": 6, "lcqmc": 6}


def _sch(
    dataset: str,
    title: str,
    task: str,
    rows: list[_Figures],
    prior_work: dict[str, _Figures],
    *notes: str,
) -> Quoted:
    names = ("precision", "recall", "f1") if task == "relation" else ("accuracy",)
    return Quoted(
        dataset,
        title,
        task,
        f"{SCH_PAPER}, Table {SCH_TABLES[dataset]}",
        {system: _scores(names, row) for system, row in zip(_SCH_ROWS, rows, strict=True)},
        {work: _scores(names, row) for work, row in prior_work.items()},
        notes,
    )


# F1-const and F1-all of NEL, SRC and COREF.
_PROBES = {
    "pooling": ((96.18, 96.07), (93.08, 93.05), (92.99, 93.01)),
    "treelstm": ((95.05, 94.22), (90.02, 89.88), (90.07, 89.70)),
    "bi-treelstm": ((95.25, 94.42), (90.49, 90.35), (90.33, 89.96)),
    "sentibert": ((92.98, 92.84), (95.92, 95.09), (96.01, 95.64)),
    "gat": ((96.01, 95.18), (93.41, 93.26), (96.13, 95.76)),
    "gcn": ((96.03, 95.20), (93.51, 93.37), (96.22, 95.85)),
    "gat-sib": ((95.79, 94.96), (92.85, 92.71), (95.66, 95.29)),
    "gcn-sib": ((95.87, 95.04), (93.27, 93.13), (95.68, 95.31)),
    "htnn": ((96.28, 95.45), (93.88, 93.74), (96.33, 95.96)),
}
# Likewise of CoNLL-2012, CoNLL-2005 WSJ and CoNLL-2005 Brown.
_SRL = {
    "pooling": ((82.36, 82.23), (82.82, 81.90), (71.51, 70.43)),
    "sentibert": ((75.31, 75.18), (74.52, 73.69), (66.52, 65.51)),
    "gat": ((85.29, 85.16), (84.69, 83.74), (73.32, 72.24)),
    "gcn": ((87.91, 87.77), (88.06, 87.08), (79.22, 78.09)),
    "gat-sib": ((76.41, 76.29), (78.34, 77.46), (62.52, 61.58)),
    "gcn-sib": ((88.40, 88.27), (88.45, 87.46), (80.03, 79.87)),
    "htnn": ((89.94, 89.81), (90.77, 89.76), (82.88, 81.68)),
}
_SRL_PRIOR_WORK = {
    "Wang et al. (2019)": (84.21, 85.23, 75.36),
    "Fei et al. (2021)": (87.35, 88.81, 81.27),
}
_SWAPPED = "The poster's NEL and SRC cells for SentiBERT look swapped; they are quoted as printed."
_MISTYPED = "The poster's Brown F1-all for GCN-sib looks mistyped; it is quoted as printed."


def _htnn(dataset: str, title: str, task: str, column: int, *notes: str) -> Quoted:
    rows, prior_work = (_SRL, _SRL_PRIOR_WORK) if task == "srl" else (_PROBES, {})
    names = ("f1_const", "f1_all")
    return Quoted(
        dataset,
        title,
        task,
        HTNN_PAPER,
        {(model, "ce"): _scores(names, row[column]) for model, row in rows.items()},
        {work: {"f1_all": row[column]} for work, row in prior_work.items()},
        notes,
    )


QUOTED = [
    _sch(
        "tacred",
        "TACRED",
        "relation",
        [
            (72.6, 62.5, 67.2),
            (67.5, 66.3, 66.9),
            (70.1, 66.4, 68.3),
            (67.1, 67.5, 67.3),
            (69.3, 67.5, 68.4),
        ],
        {
            "Tree-LSTM (Tai et al.)": (66.0, 59.2, 62.4),
            "C-GCN (Zhang et al.)": (69.9, 63.3, 66.4),
            "BERT-LSTM-base (Shi and Lin)": (73.3, 63.1, 67.8),
            "C-GCN ensemble (Zhang et al.)": (71.3, 65.4, 68.2),
        },
    ),
    _sch(
        "zh-literature",
        "Zh. Literature",
        "relation",
        [
            (70.2, 67.2, 68.3),
            (72.7, 69.7, 70.4),
            (72.9, 70.7, 71.5),
            (71.6, 69.4, 69.7),
            (74.2, 70.8, 71.7),
        ],
        {
            "DepNN (Liu et al.)": (None, None, 55.2),
            "BRCNN (Cai et al.)": (None, None, 55.6),
            "SR-BRCNN (Wen et al.)": (None, None, 65.9),
        },
        "The paper does not define its F1 on Zh. Literature; macro-F1 is our reading.",
    ),
    _sch(
        "imdb",
        "IMDB",
        "document",
        [45.6, 46.9, 47.1, 50.1, 51.4],
        {
            "LSTM gated RNN (Tang et al.)": 45.3,
            "Structured attention (Liu and Lapata)": 49.2,
            "Hierarchical attention (Yang et al.)": 49.4,
        },
        "On IMDB the paper prints a gain of +1.2 for 50.1 to 51.4; we show the difference.",
    ),
    _sch(
        "ifeng",
        "IFeng",
        "document",
        [84.7, 84.5, 84.6, 84.6, 84.7],
        {"fastText (Sun et al.)": 83.7, "S.C. (Sun et al.)": 84.4},
    ),
    _sch(
        "qqp",
        "QQP",
        "pair",
        [87.8, 88.1, 88.4, 87.9, 88.0],
        {"L.D.C (Wang et al.)": 85.6, "BiMPM (Wang et al.)": 88.2, "DIIN (Gong et al.)": 89.1},
    ),
    _sch("lcqmc", "LCQMC", "pair", [81.7, 82.6, 82.9, 83.0, 83.1], {"BiMPM (Wang et al.)": 83.4}),
    _htnn("conll2012-nel", "CoNLL-2012 NEL", "entity", 0, _SWAPPED),
    _htnn("conll2012-src", "CoNLL-2012 SRC", "role", 1, _SWAPPED),
    _htnn("conll2012-coref", "CoNLL-2012 COREF", "coref", 2),
    _htnn("conll2012-srl", "CoNLL-2012 SRL", "srl", 0),
    _htnn("conll2005", "CoNLL-2005 WSJ", "srl", 1),
    _htnn("conll2005", "CoNLL-2005 Brown", "srl", 2, _MISTYPED),
]

# What each of the papers' datasets takes, if it is not simply downloaded.
NEEDS = {
    "tacred": "a licence from the LDC",
    "imdb": "a download by hand",
    "ifeng": "a download by hand",
    "qqp": "its 384,348 training pairs, in the suite paper",
    "lcqmc": "an application to its makers",
} | {q.dataset: "a licence from the LDC" for q in QUOTED if q.source == HTNN_PAPER}

# Table 1: embedding size, hidden size, vectors, fixed, optimizer, dropout, learning rate, delta.
SETTING_NAMES = (
    "embedding_size",
    "hidden_size",
    "vectors",
    "freeze_embeddings",
    "optimizer",
    "dropout",
    "lr",
    "delta",
)
SETTINGS = {
    "tacred": (300, 200, "glove.840B.300d", False, "sgd", 0.5, 1.0, 1.4),
    "zh-literature": (300, 200, "sgns.literature.char", False, "sgd", 0.5, 1.0, 1.0),
    "imdb": (300, 100, "glove.840B.300d", True, "adadelta", 0.5, 1.0, 1.0),
    "ifeng": (100, 100, None, True, "adam", 0.5, 0.001, 0.3),
    "qqp": (300, 100, "glove.840B.300d", False, "adam", 0.1, 0.001, 0.4),
    "lcqmc": (300, 100, "sgns.zhihu.word", True, "adam", 0.1, 0.001, 0.5),
}

# Table 2: classes, train, dev, test, mean length in words.
OVERVIEW = {
    "tacred": (42, 68_124, 22_631, 15_509, 36.4),
    "zh-literature": (9, 13_462, 1_347, 1_675, 52.0),
    "imdb": (10, 67_426, 8_381, 9_112, 379.5),
    "ifeng": (5, 719_995, 79_999, 50_000, 49.5),
    "qqp": (2, 384_348, 10_000, 10_000, 12.7),
    "lcqmc": (2, 238_766, 8_802, 12_500, 6.8),
}


def quoted_for(dataset: str, split: str) -> Quoted | None:
    """The figures for a test split of the dataset of this name, if a paper reports any."""
    sets = [quoted for quoted in QUOTED if quoted.dataset == dataset]
    named = [quoted for quoted in sets if quoted.title.split()[-1].lower() in split.lower()]
    return next(iter(sets if split == "test" else named), None)


def quoted_beside(dataset: SelectedDataset, split: str) -> Quoted | None:
    """A paper's figures, only if these runs used its data, whole and as it split them."""
    is_theirs = data_kind(dataset) == "paper" and not dataset.folds
    return quoted_for(dataset.name, split) if is_theirs else None
