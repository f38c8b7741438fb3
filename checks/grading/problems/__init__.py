"""Problems without code: a variant for each student, its worked key, and the marking of typed answers."""
