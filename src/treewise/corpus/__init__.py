"""Example and tree records, one reader per format, sources and the control grammar."""
