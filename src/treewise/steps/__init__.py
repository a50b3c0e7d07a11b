"""The steps of an experiment: plain functions from files to files."""
