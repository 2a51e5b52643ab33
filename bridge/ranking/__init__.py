"""Turn a question and a window of hits into an order. Nothing here knows about HTTP.

question     the parse, keywords, head and weights
expansion    each keyword's sense among the top hits, and its synonyms
synonyms     which words may stand for a keyword
concordance  the hits as arrays of terms, and where the keywords occur in them
wpl          the paper's title similarity, which alone is mode `paper`
meaning      how close the titles are to the question, by word vectors
evidence     what the signals share
signals      the named parts of mode `blend`, summed by the weights in `blend`
deep         the further signals of mode `deep`, from models that read the best `passages`
rescorer     all of it, in that order
"""

from bridge.ranking.blend import DEFAULT_WEIGHTS, check_weights
from bridge.ranking.deep import DEEP_SIGNALS, Models
from bridge.ranking.explanation import Explanation
from bridge.ranking.question import Question, content_words, supports
from bridge.ranking.rescorer import Rescorer
from bridge.ranking.results import Expansion, Hit, Mode, Ranking, Weights
from bridge.ranking.signals import SIGNALS

__all__ = [
    "DEEP_SIGNALS",
    "DEFAULT_WEIGHTS",
    "SIGNALS",
    "Expansion",
    "Explanation",
    "Hit",
    "Mode",
    "Models",
    "Question",
    "Ranking",
    "Rescorer",
    "Weights",
    "check_weights",
    "content_words",
    "supports",
]
