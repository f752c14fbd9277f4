"""The parts of tools/retrain."""
