"""Certified games: exact solutions, and the minimax argument acted out."""
