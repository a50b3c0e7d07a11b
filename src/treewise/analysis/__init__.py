"""Significance, margins and saliency."""
