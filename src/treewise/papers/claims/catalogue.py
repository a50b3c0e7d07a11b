"""Each claim of the two papers, in our words, with the quantity that decides it."""

from dataclasses import dataclass
from functools import partial

from treewise.papers import statistics
from treewise.papers.claims.measures import (
    AddedParameters,
    Analysis,
    Contrast,
    HtnnLead,
    LeadOverPriorWork,
    Measure,
)
from treewise.papers.subject import BILSTM, INDUCED, INDUCED_SCH, PARSED, PARSED_SCH


@dataclass(frozen=True)
class Claim:
    text: str
    datasets: tuple[str, ...]  # those of the paper on which it is made
    measure: Measure
    bound: float = 0.0
    below: bool = False  # the claim is that the measure lies below the bound, not above it
    transfers: bool = True  # false if it means nothing on other data


_RELATIONS = ("tacred", "zh-literature")
_PAIRS = ("qqp", "lcqmc")
_SENTENCES = (*_RELATIONS, "imdb", "ifeng", *_PAIRS)
_SRL = ("conll2012-srl", "conll2005")
_SPANS = ("conll2012-nel", "conll2012-src", "conll2012-coref", *_SRL)

_ANALYSED = ("tacred",)
_PATH_LABELS = ("appos", "compound", "nsubj", "conj")
_FUNCTION_LABELS = ("cop", "det", "advmod", "mark", "aux")

CLAIMS = [
    Claim("SCH beats CE with parsed trees", _SENTENCES, Contrast([PARSED_SCH], [PARSED])),
    Claim("SCH beats CE with induced trees", _SENTENCES, Contrast([INDUCED_SCH], [INDUCED])),
    Claim(
        "SCH's gain is its hinge's: it beats CE on both views (we read; the paper does not try it)",
        _RELATIONS,
        Contrast([PARSED_SCH], [("depgcn-ex", "joint")]),
    ),
    Claim("SCH adds no parameter", _RELATIONS, AddedParameters(), bound=0.5, below=True),
    Claim(
        "With SCH, parsed trees beat the BiLSTM",
        (*_RELATIONS, "imdb"),
        Contrast([PARSED_SCH], [BILSTM]),
    ),
    Claim(
        "With CE, parsed trees add little to the BiLSTM (we read: under 2 points)",
        _RELATIONS,
        Contrast([PARSED], [BILSTM]),
        bound=2.0,
        below=True,
    ),
    Claim(
        "Induced trees with SCH beat parsed trees with CE",
        _RELATIONS,
        Contrast([INDUCED_SCH], [PARSED]),
    ),
    Claim(
        "On long documents, parsed trees beat induced ones",
        ("imdb",),
        Contrast([PARSED], [INDUCED]),
    ),
    Claim(
        "On news topics, trees and SCH add little to the BiLSTM (we read: under 1 point)",
        ("ifeng",),
        Contrast([PARSED_SCH], [BILSTM]),
        bound=1.0,
        below=True,
    ),
    Claim(
        "On short queries, SCH helps induced trees more than parsed ones",
        _PAIRS,
        Contrast([INDUCED_SCH, PARSED], [INDUCED, PARSED_SCH]),
    ),
    Claim(
        "DepGCN-Ex with SCH beats all the prior work quoted",
        (*_RELATIONS, "imdb"),
        LeadOverPriorWork(PARSED_SCH),
        transfers=False,
    ),
    Claim(
        "The median structure margin is larger for right predictions (Fig. 3; in nats)",
        _ANALYSED,
        Analysis(statistics.margin_gap),
    ),
    Claim(
        "The margin parts right from wrong better under SCH than under CE (Fig. 3; in AUC)",
        _ANALYSED,
        Analysis(statistics.separation_gain),
    ),
    Claim(
        "Classes with a larger margin gain more over the BiLSTM (Fig. 4; Spearman's rho)",
        _ANALYSED,
        Analysis(statistics.margin_gain_correlation),
    ),
    Claim(
        "SCH puts more of the saliency on the shortest path than CE (Fig. 6; in percent of it)",
        _ANALYSED,
        Analysis(statistics.path_share_gain),
    ),
    Claim(
        "The induced tree's UAS rises with the margin (Fig. 7; Spearman's rho)",
        _ANALYSED,
        Analysis(statistics.margin_uas_correlation),
    ),
    Claim(
        "SCH's gain in UAS rises with the margin (Fig. 7; Spearman's rho)",
        _ANALYSED,
        Analysis(statistics.margin_uas_gain_correlation),
    ),
    Claim(
        "SCH induces better trees than CE (Fig. 7; the ratio of their UAS is above 1)",
        _ANALYSED,
        Analysis(statistics.uas_ratio, figure=1.27),
        bound=1.0,
    ),
    Claim(
        f"SCH's induced trees beat chance on {', '.join(_PATH_LABELS)} (Fig. 8; in UAS)",
        _ANALYSED,
        Analysis(partial(statistics.lead_over_chance, _PATH_LABELS)),
    ),
    Claim(
        f"SCH's induced trees lose to chance on {', '.join(_FUNCTION_LABELS)} (Fig. 8; in UAS)",
        _ANALYSED,
        Analysis(partial(statistics.lead_over_chance, _FUNCTION_LABELS)),
        below=True,
    ),
    Claim("HTNN beats pooling", _SPANS, HtnnLead(("pooling",))),
    Claim(
        "HTNN beats the recursive encoders",
        _SPANS,
        HtnnLead(("treelstm", "bi-treelstm", "sentibert")),
    ),
    Claim(
        "On SRL, HTNN beats a Bi-TreeLSTM (we read; the poster tries it only on its probes)",
        _SRL,
        Contrast([("htnn", "ce")], [("bi-treelstm", "ce")]),
    ),
    Claim("HTNN beats the graph encoders", _SPANS, HtnnLead(("gat", "gcn", "gat-sib", "gcn-sib"))),
    Claim(
        "HTNN beats all the prior work quoted",
        _SRL,
        LeadOverPriorWork(("htnn", "ce")),
        transfers=False,
    ),
]
