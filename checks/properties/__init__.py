"""Checks by hypothesis: generated points, runs and games, which the kernel evaluates."""
