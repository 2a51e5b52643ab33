"""The neural reranker that users would otherwise pick. It needs the `bench` extra."""

import time

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
BATCH = 20


class Reranker:
    def __init__(self):
        torch.set_num_threads(1)
        self._tokenizer = AutoTokenizer.from_pretrained(MODEL)
        self._model = AutoModelForSequenceClassification.from_pretrained(MODEL).eval()
        self.cpu_seconds("warm up", ["the model"] * BATCH)

    @torch.inference_mode()
    def cpu_seconds(self, query, texts):
        started = time.process_time()
        texts = sorted(texts, key=len)  # Batches of like lengths spend little on padding.
        for start in range(0, len(texts), BATCH):
            batch = texts[start : start + BATCH]
            pairs = [query] * len(batch), batch
            self._model(
                **self._tokenizer(*pairs, padding=True, truncation=True, return_tensors="pt")
            )
        return time.process_time() - started
