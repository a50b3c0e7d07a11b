"""Puts a stored model to use: predictions, a page that explains them, and MLflow's loader."""

# What the first of two spans is called. The second is the one that gets the label.
ANCHORS = {"role": "predicate", "srl": "predicate", "coref": "antecedent"}
ENTITIES = ("subject", "object")  # of a relation
