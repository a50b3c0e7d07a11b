"""Each figure's title and caption, by the part of its file name before `--`."""

CAPTIONS: dict[str, tuple[str, str]] = {
    "answers": (
        "Does syntax help?",
        "For each dataset, what its treatment gains over the same model without a tree (the flat "
        "twin) and with made-up trees (the control), with 95% intervals. Syntax helps if both lie "
        "above zero. The shaded band is the margin: a gain within it is too small to matter.",
    ),
    "gains": (
        "Gains",
        "Every comparison: the first system's score less the second's, with its 95% interval over "
        "test examples and seeds. A marker is filled if the gain is clear: three seeds or more, "
        "and a corrected p below 0.05.",
    ),
    "curves": (
        "Learning curves",
        "Dev score and training loss by epoch. The three losses are on different scales, so "
        "compare only like with like.",
    ),
    "tree-quality": (
        "How good must the trees be?",
        "Each model is trained and tested on parses of which a growing share is redrawn. Its "
        "score is set against the share of the parses' heads or brackets that are left.",
    ),
    "saliency": (
        "Edge saliency",
        "After Fig. 1 of the SCH paper. An arc's saliency is the derivative of the predicted "
        "label's probability by its weight. Its width and number give its share of the example's "
        "absolute saliency; a minus says that the arc speaks against the prediction. DepGCN-Ex "
        "trained with CE is above the words, and with SCH below.",
    ),
    "margins": (
        "Structure margin of right and wrong predictions",
        "After Fig. 3 of the SCH paper. The margin is the log-probability of the gold label with "
        "the tree less that without, so it favours right predictions by its definition. A CE "
        "model's flat view is untrained, so in both panels an example has its margin from the SCH "
        "model. Vertical lines are medians, and the shaded area is the overlap.",
    ),
    "margin-by-class": (
        "Structure margin and gain by class",
        "After Fig. 4 of the SCH paper. Left: the margins of the right predictions of DepGCN-Ex "
        "with SCH, as quartiles with whiskers at 5% and 95%; the dashed line is their mean. Right: "
        "that model's gain in each class's F1. The number of examples follows a class's name.",
    ),
    "confusion": (
        "Confusion matrices",
        "After Fig. 5 of the SCH paper. Each row shows how the examples of a gold class were "
        "labelled, in percent. The colour scale is a square root, so that rare confusions show.",
    ),
    "only-sch": (
        "Examples that only SCH gets right",
        "After Table 7 of the SCH paper. DepGCN-Ex with SCH is right on these examples, and the "
        "other models are wrong. They are chosen by that outcome, and so are no evidence of it.",
    ),
    "path-saliency": (
        "Saliency on the shortest path",
        "After Fig. 6 of the SCH paper. Top: the share of an example's absolute saliency that lies "
        "on the shortest dependency path between its entities, with 95% intervals. Bottom: the "
        "mean share of one arc on the path, by its label. Even spread gives all arcs of an "
        "example the same share. A label is followed by its count on the paths and in all.",
    ),
    "induced-margin": (
        "Structure margin and induced trees",
        "After Fig. 7 of the SCH paper. Each point is an example under one seed. UAS is the share "
        "of its words whose head in the induced tree is that in the parse. Left: DepGCN-In with "
        "SCH. Right: its UAS divided by that with CE. Dashed lines are the means of the points.",
    ),
    "induced-labels": (
        "Induced trees by dependency label",
        "After Fig. 8 of the SCH paper. The share of the parse's arcs of each label that the "
        "induced tree also has, in the same direction, beside what a uniformly random tree is "
        "expected to have. A label is followed by its count on the shortest paths and in all.",
    ),
    "fair-margin": (
        "Is the margin a fair measure?",
        "On a synthetic corpus, the attachment examples need the tree and the lexical ones do "
        "not. Left: each measure on the two kinds, as quartiles with whiskers at 5% and 95%. "
        "Right: the chance that an attachment example measures higher than a lexical one (AUC), "
        "with its 95% interval; 0.5 is no separation. The random-tree drop is the probability "
        "that the gold label loses when the tree is replaced by a random one.",
    ),
}
