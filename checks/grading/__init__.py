"""Grading a class: code against the exact reference, and worked answers against a key."""
