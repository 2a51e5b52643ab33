"""Word-sense disambiguation: the default method, the paper's, and the baselines."""

from bridge.wsd.baselines import first_sense
from bridge.wsd.default import disambiguate
from bridge.wsd.graph import SenseEdge, SenseGraph, SenseNode, sense_graph
from bridge.wsd.pagerank import pagerank_senses
from bridge.wsd.senses import Context, Method, RankedSenses, ScoredSense, Target

__all__ = [
    "Context",
    "Method",
    "RankedSenses",
    "ScoredSense",
    "SenseEdge",
    "SenseGraph",
    "SenseNode",
    "Target",
    "disambiguate",
    "first_sense",
    "pagerank_senses",
    "sense_graph",
]
