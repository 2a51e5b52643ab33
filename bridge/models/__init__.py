"""The neural models of mode `deep`, run in the process at 8 bits. They need the `deep` extra.

encoder   a loaded model: a cross-encoder, which reads a pair of texts, or a sentence encoder
compiler  from a model's files on Hugging Face, or in a folder, to what that loads
graph     the model's layers, as ONNX Runtime's fused operators
"""

from bridge.models.encoder import Encoder, load_encoder

__all__ = ["Encoder", "load_encoder"]
