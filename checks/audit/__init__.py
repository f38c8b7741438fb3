"""Judging claims and whole proofs."""
