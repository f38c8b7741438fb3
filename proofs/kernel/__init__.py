"""The proof checker. It imports only the standard library, so a copy of this folder runs alone:

    python -S -m kernel CERTIFICATE.json

Read it in this order: terms, polynomials, rules, laws, calculus, definitions (the logic); theories, statements
(what is claimed); intervals, values, models (counterexamples); certificate, files (the format).
"""
