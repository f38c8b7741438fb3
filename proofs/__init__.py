"""The claim language, proof search, and the kernel that checks what search proposes."""
