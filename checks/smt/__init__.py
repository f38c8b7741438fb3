"""Checks by z3: a statement at one size, written as SMT-LIB."""
