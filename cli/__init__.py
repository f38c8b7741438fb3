"""Commands: arguments in, a report out."""
