"""The parts that a run is made of."""
