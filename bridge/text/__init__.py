"""Chinese and English text: folding, terms for the hits, and a dependency parse for the question.

Folding never changes a text's length, so an offset into folded text is an offset into the original.
"""
