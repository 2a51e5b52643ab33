"""Run a model on one text or pair at a time, so that its output depends on nothing else."""

import functools
import os
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer
from xxhash import xxh3_64_hexdigest

from bridge.config import is_folder
from bridge.errors import SensebridgeError
from bridge.local.cache import cached

ModelKind = Literal["cross-encoder", "sentence encoder"]

MAX_TOKENS: dict[ModelKind, int] = {"cross-encoder": 256, "sentence encoder": 48}
REMEMBERED_TEXTS = 1 << 13
# Names the folder in the cache. Raise it with any change to what is compiled.
FORMAT_VERSION = 1


class Output(NamedTuple):
    values: NDArray[np.float32]
    """A cross-encoder's one logit, or a sentence encoder's unit vector."""
    tokens: int


class Encoder:
    def __init__(self, folder: Path, kind: ModelKind) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # or it would report to its makers
        import onnxruntime

        # With no threads of its own it survives a fork, and the workers share its weights.
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every length
        self._session = onnxruntime.InferenceSession(
            folder / "graph.onnx", options, ["CPUExecutionProvider"]
        )
        self._words, self._places, self._sides = (
            np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r"))
            for name in ("words", "places", "sides")
        )
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(min(MAX_TOKENS[kind], len(self._places)))
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a text is only text
        self.read = functools.lru_cache(REMEMBERED_TEXTS)(self._read)

    def _read(self, text: str, other: str | None = None) -> Output:
        tokens = self._tokenizer.encode(text, other)
        embeddings = self._places[: len(tokens)] + self._words[tokens.ids]
        embeddings += self._sides.take(tokens.type_ids, axis=0, mode="clip")
        [values] = self._session.run(None, {"embeddings": embeddings[None]})
        return Output(values.flatten(), len(tokens))


@functools.cache
def load_encoder(name: str, kind: ModelKind) -> Encoder:
    """Fetched and compiled on first need, and after that loaded with no network."""
    _require("onnxruntime")
    source = Path(name).expanduser().resolve() if is_folder(name) else None
    files = sorted(source.glob("*.*")) if source else []
    stamps = [(file.name, file.stat().st_size, file.stat().st_mtime) for file in files]
    key = xxh3_64_hexdigest(repr((source or name, kind, stamps)).encode())

    def build(folder: Path) -> None:
        _require("onnx", "huggingface_hub")
        from bridge.models.compiler import compile_model, download

        compile_model(source or download(name), kind, folder)

    entry = f"model-{FORMAT_VERSION}-{Path(name).name[:60]}-{key[:8]}"
    return Encoder(cached(entry, build), kind)


def _require(*packages: str) -> None:
    if not all(map(find_spec, packages)):
        raise SensebridgeError('Mode `deep` needs its extra. Run: pip install ".[deep]"')
