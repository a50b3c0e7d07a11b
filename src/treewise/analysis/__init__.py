"""From finished runs to answers: the significance test, comparisons, breakdowns and saliency."""
