"""Text in any script: folding, terms and word vectors.

Folding never changes a text's length, so an offset into folded text is an offset into the original.
"""
