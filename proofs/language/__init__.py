"""Reading claims, proof files and notes, in plain syntax or LaTeX."""
