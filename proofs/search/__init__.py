"""Finding proofs of inequalities between real numbers. Nothing here is trusted: the kernel makes each theorem."""
