"""What tools/benchmark and tools/ladder share."""
