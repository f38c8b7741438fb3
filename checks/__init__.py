"""Counterexample search, independent checks, auditing, grading and reports."""
