"""The published runs, with all that is needed to make their tables again without training."""
