"""The neural reranker that users would otherwise pick. It needs the `bench` extra."""

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

BATCH = 10


class Reranker:
    def __init__(self, name):
        torch.set_num_threads(1)
        self._tokenizer = AutoTokenizer.from_pretrained(name)
        self._model = AutoModelForSequenceClassification.from_pretrained(name).eval()
        self.logits("warm up", ["the model"] * BATCH)

    @torch.inference_mode()
    def logits(self, query, texts):
        # Batches of like lengths spend little on padding.
        order, logits = sorted(range(len(texts)), key=lambda at: len(texts[at])), {}
        for start in range(0, len(order), BATCH):
            batch = order[start : start + BATCH]
            pairs = [query] * len(batch), [texts[at] for at in batch]
            given = self._tokenizer(*pairs, padding=True, truncation=True, return_tensors="pt")
            logits |= zip(batch, self._model(**given).logits[:, 0].tolist(), strict=True)
        return [logits[at] for at in range(len(texts))]
