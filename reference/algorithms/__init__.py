"""The textbook rules, written to be read. Everything faster is tested against them."""

from .deterministic import Deterministic, alternate, average_regret, defeat, follow_the_leader
from .multiplicative import MWU, RWM, Hedge, MultiplicativeWeights
from .trace import LEARNERS, Round, Trace, Vote, VotingTrace, trace, trace_wm
from .weighted_majority import WeightedMajority

__all__ = [
    "LEARNERS",
    "MWU",
    "RWM",
    "Deterministic",
    "Hedge",
    "MultiplicativeWeights",
    "Round",
    "Trace",
    "Vote",
    "VotingTrace",
    "WeightedMajority",
    "alternate",
    "average_regret",
    "defeat",
    "follow_the_leader",
    "trace",
    "trace_wm",
]
