"""Turn a question and a window of hits into an order. Nothing here knows about HTTP."""
