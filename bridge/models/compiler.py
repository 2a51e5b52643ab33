"""Make a model's files into those that `Encoder` loads."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from bridge.errors import SensebridgeError
from bridge.languages import has_foreign_letters
from bridge.local.cache import console
from bridge.models.encoder import ModelKind
from bridge.models.graph import Shape, Tensors, build_graph

FILES = ("config.json", "tokenizer.json", "model.safetensors")
_ROBERTA_HEAD = "classifier.dense", "classifier.out_proj"
_HEADS = {
    "bert": ("pooler.dense", "classifier"),
    "roberta": _ROBERTA_HEAD,
    "xlm-roberta": _ROBERTA_HEAD,
}


def download(name: str) -> Path:
    from huggingface_hub import hf_hub_download

    console.print(f"Fetching the model {name} ...")
    try:
        paths = [Path(hf_hub_download(name, file)) for file in FILES]
    except Exception as error:  # its kinds differ between the hub's versions
        cause = str(error).strip().partition("\n")[0]
        raise SensebridgeError(
            f"Cannot fetch the model {name} from Hugging Face: {cause} "
            f"Check the name, or give a folder that has its {', '.join(FILES)}."
        ) from error
    return paths[0].parent


def compile_model(source: Path, kind: ModelKind, target: Path) -> None:
    try:
        config, tokenizer = (json.loads((source / name).read_bytes()) for name in FILES[:2])
        with safe_open(source / FILES[2], "numpy") as file:
            names = {re.sub(r"^(bert|roberta)\.", "", n): n for n in file.keys()}  # noqa: SIM118

            def weights(name: str) -> NDArray[np.float32]:
                return np.asarray(file.get_tensor(names[name]), np.float32)

            (target / "graph.onnx").write_bytes(build_graph(weights, _shape(config, kind, weights)))
            _save_embeddings(config, tokenizer, weights, target)
    except (OSError, ValueError, LookupError, TypeError, SafetensorError) as error:
        raise SensebridgeError(
            f"Cannot use the model in {source}: {error}. It must be a BERT or RoBERTa "
            f"{kind}, saved as {', '.join(FILES)}."
        ) from error


def _shape(config: Any, kind: ModelKind, weights: Tensors) -> Shape:
    family, positions = config["model_type"], config.get("position_embedding_type", "absolute")
    if family not in _HEADS or (config["hidden_act"], positions) != ("gelu", "absolute"):
        raise ValueError(f"its design is {family}, with {config.get('hidden_act')}")
    head = _HEADS[family] if kind == "cross-encoder" else None
    if head and "SequenceClassification" not in str(config["architectures"]):
        raise ValueError("it has no classifier")
    if head and (outputs := len(weights(f"{head[1]}.bias"))) != 1:
        raise ValueError(f"it has {outputs} outputs, not one")
    layers, heads = config["num_hidden_layers"], config["num_attention_heads"]
    return Shape(layers, heads, config["hidden_size"], config["layer_norm_eps"], head)


def _save_embeddings(config: Any, tokenizer: Any, weights: Tensors, target: Path) -> None:
    words = weights("embeddings.word_embeddings.weight")
    np.save(target / "words.npy", words[_prune(tokenizer, len(words))].astype(np.float16))
    first_position = config["pad_token_id"] + 1 if "roberta" in config["model_type"] else 0
    places = weights("embeddings.position_embeddings.weight")
    np.save(target / "places.npy", places[first_position:])
    np.save(target / "sides.npy", weights("embeddings.token_type_embeddings.weight"))
    (target / "tokenizer.json").write_text(json.dumps(tokenizer), encoding="utf-8")


def _prune(tokenizer: Any, size: int) -> list[int]:
    """Drop a multilingual vocabulary's words in other scripts, and say which rows remain.

    Their letters stay. Chinese and English text gets the very same tokens, in half the memory.
    """
    if tokenizer["model"].get("type") != "Unigram":
        return list(range(size))
    pieces = tokenizer["model"]["vocab"]
    # The special tokens come first, and keep their numbers. `<mask>` is last, and is not needed.
    kept = [n for n, (p, _) in enumerate(pieces) if len(p) < 2 or not has_foreign_letters(p)]
    tokenizer["model"]["vocab"] = [pieces[number] for number in kept]
    unmoved = {number for place, number in enumerate(kept) if place == number}
    tokenizer["added_tokens"] = [t for t in tokenizer["added_tokens"] if t["id"] in unmoved]
    return kept
