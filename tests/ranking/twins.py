"""Each signal again, in plain Python, for made-up words that have no synonyms or stop words."""

import functools
import itertools
import math
from collections import Counter
from statistics import pstdev

from bridge.ranking.huffman import huffman_tree
from bridge.text.segments import segment
from bridge.text.terms import cut
from bridge.text.word_vectors import TextVectors


def dot(a, b):
    return sum(x * y for x, y in zip(a, b, strict=True))


def length(vector):
    return math.sqrt(dot(vector, vector))


@functools.cache
def word_vector(word):
    terms = cut([word])
    [packed] = TextVectors(terms, segment(terms, 1)).packed
    return [int(value) * float(packed["scale"]) for value in packed["row"]]


def vector(*words):
    return [sum(column) for column in zip(*map(word_vector, words), strict=True)]


def cosine(a, b):
    return max(dot(a, b) / (length(a) * length(b)), 0) if a and b else 0


def over_best(values):
    return [value / max(values) if max(values) > 0 else 0 for value in values]


def depths(tree, depth=0):
    if not tree.children:
        return {tree.word: max(depth, 1)}
    return depths(tree.children[0], depth + 1) | depths(tree.children[1], depth + 1)


class Twin:
    def __init__(self, asked, titles, bodies, scores):
        self.asked, self.words = asked, list(dict.fromkeys(asked))
        self.titles, self.bodies, self.scores = titles, bodies, scores
        self.hits = list(zip(titles, bodies, strict=True))
        self.trust = (max(len({*self.words} & {*t}) for t in titles) / len(self.words)) ** 2
        sizes = {word: length(vector(word)) for word in self.words}
        self.importance = {word: size / sum(sizes.values()) for word, size in sizes.items()}

    def idf(self, hits):
        return math.log((len(self.hits) + 1) / (hits + 0.5)) if hits else 0

    def having(self, word):
        return sum(word in title + body for title, body in self.hits)

    def bm25(self, weights, hits=None):
        sizes = [2 * len(title) + len(body) for title, body in self.hits]
        usual = max(sum(sizes) / len(sizes), 1)

        def score(title, body, size):
            counts = {thing: 2 * title.count(thing) + body.count(thing) for thing in weights}
            damping = 1.2 * (0.25 + 0.75 * size / usual)
            return sum(weights[thing] * n / (n + damping) for thing, n in counts.items())

        return over_best(
            [score(*h, size) for h, size in zip(hits or self.hits, sizes, strict=True)]
        )

    def term_weights(self):
        def titular(word):
            return (sum(word in title for title in self.titles) + 0.5) / (self.having(word) + 2)

        return {w: math.sqrt(self.idf(self.having(w)) * titular(w)) for w in self.words}

    def similarity(self):
        return [cosine(vector(*self.asked), vector(*title)) for title in self.titles]

    def trusted(self, values):
        return [min(max(max(self.similarity()) - 0.2, 0) / 0.3, 1) * value for value in values]

    def resemblance(self, votes):
        rows = []
        for title, body in self.hits:
            counts = Counter(4 * title + body)
            row = {w: math.log1p(n) * self.idf(self.having(w)) for w, n in counts.items()}
            rows.append({w: value / length(row.values()) for w, value in row.items()})
        return [
            sum(
                vote * sum(value * other.get(w, 0) for w, value in row.items())
                for vote, other in zip(votes, rows, strict=True)
            )
            for row in rows
        ]

    def first_estimate(self):
        terms = self.bm25(self.term_weights())
        parts = self.engine(), self.passage(), terms, self.wpl(), self.keywords(), self.pairs()
        return over_best([dot([1, 1, 0.7, 0.4, 0.3, 0.3], hit) for hit in zip(*parts, strict=True)])

    def votes(self):
        return [math.exp(12 * (first_estimate - 1)) for first_estimate in self.first_estimate()]

    def uncommon(self, votes):
        both = self.resemblance(votes), self.resemblance([1] * len(votes))
        return over_best([own / math.sqrt(all_ + 1e-9) for own, all_ in zip(*both, strict=True)])

    def engine(self):
        return over_best(self.scores)

    def engine_rank(self):
        return [
            self.trust / math.log2(2 + sum(s > own for s in self.scores)) for own in self.scores
        ]

    def wpl(self):
        def weight(word):
            titles = sum(word in title for title in self.titles)
            return self.importance[word] * math.sqrt(self.idf(titles + 1e-9) + 0.3)

        def close(word, others):
            best = max(cosine(vector(word), vector(other)) for other in others)
            return best**2 * (best > 0.2)

        leaves = depths(huffman_tree([(word, weight(word)) for word in self.words]))
        paths = {word: weight(word) * depth for word, depth in leaves.items()}

        def score(title):
            share = sum(path * close(w, title) for w, path in paths.items()) / sum(paths.values())
            sizes = [length(vector(word)) for word in title]
            return share * (dot(sizes, [close(w, self.words) for w in title]) / sum(sizes)) ** 0.3

        return [score(title) if title else 0 for title in self.titles]

    def meaning(self):
        cosines = self.similarity()
        return self.trusted(
            max(1 - (max(cosines) - c) / (4 * pstdev(cosines) + 0.08), 0) for c in cosines
        )

    def keywords(self):
        weights = {w: self.idf(self.having(w)) * share for w, share in self.importance.items()}
        return self.bm25({word: math.sqrt(weight) for word, weight in weights.items()})

    def pairs(self):
        hits = [[list(itertools.pairwise(field)) for field in hit] for hit in self.hits]
        asked = itertools.pairwise(self.asked)
        weights = {pair: self.idf(sum(pair in t + b for t, b in hits)) for pair in asked}
        return [(1 - 0.75 * self.trust) * score for score in self.bm25(weights, hits)]

    def passage(self):
        weights = self.term_weights()

        def covered(words):
            return sum(weights[w] for w in weights if w in words) / (sum(weights.values()) or 1)

        return [
            max(covered(title + body[at : at + 16]) for at in range(0, len(body) + 1, 8))
            for title, body in self.hits
        ]

    def paraphrases(self):
        cosines = self.similarity()
        votes = [math.exp(25 * (c - max(cosines))) for c in cosines]
        return self.trusted(over_best(self.resemblance(votes)))

    def best_match(self):
        return over_best(self.resemblance([vote**2 for vote in self.votes()]))

    def feedback(self):
        return self.uncommon(self.votes())

    def neighbours(self):
        votes = self.votes()
        support = [
            self.resemblance([*votes[:n], 0, *votes[n + 1 :]])[n] / (sum(votes) - vote + 1e-3)
            for n, vote in enumerate(votes)
        ]
        weights = [s**2 * p**4 for s, p in zip(support, self.first_estimate(), strict=True)]
        return [min(max(support) / 0.2, 1) * value for value in self.uncommon(weights)]
