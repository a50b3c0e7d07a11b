"""The tables, the page and the figures that every study gets."""
