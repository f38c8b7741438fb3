"""Finite zero-sum games: payoffs, best responses, and repeated play."""

from .matrix import Game, Strategy
from .repeated import Play, mwu_against_mwu, rwm_against_best_response

__all__ = ["Game", "Play", "Strategy", "mwu_against_mwu", "rwm_against_best_response"]
