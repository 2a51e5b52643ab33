import functools
import json
import re
import shutil

import numpy as np
import pytest
import safetensors.numpy
from scipy.special import erf, softmax
from tokenizers import Tokenizer

from bridge import SensebridgeError
from bridge.languages import ENGLISH, LANGUAGES
from bridge.models import load_encoder
from bridge.models.compiler import download

PAIRS = {
    "en": (
        "how do I stop a tap from dripping",
        "Replace the worn washer to stop a dripping tap.",
        "A leaking faucet wastes water.",
        "Tap dancing lessons for beginners",
        "The Treaty of Utrecht was signed in 1713.",
    ),
    "zh": (
        "水龙头一直滴水怎么修",
        "水龙头滴水时，先关总阀，再换掉阀芯里的垫圈就能修好。",
        "厨房 faucet 的十大品牌",
        "乌得勒支和约签订于1713年。",
    ),
}


source = functools.cache(download)


def last_states(name, *texts):
    """The model at full precision, in plain NumPy, with its own tokenizer."""
    folder = source(name)
    config = json.loads((folder / "config.json").read_text())
    weights = weights_of(name)
    tokenizer = tokenizer_of(name)
    tokens = tokenizer.encode(*texts)

    def dense(x, name):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(x, name):
        spread = np.sqrt(x.var(axis=1, keepdims=True) + config["layer_norm_eps"])
        x = (x - x.mean(axis=1, keepdims=True)) / spread
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    places = np.arange(len(tokens)) + 2 * ("roberta" in config["model_type"])
    parts = {"word": tokens.ids, "position": places, "token_type": tokens.type_ids}
    x = sum(weights[f"embeddings.{part}_embeddings.weight"][at] for part, at in parts.items())
    x = norm(x, "embeddings")
    for layer in (f"encoder.layer.{n}" for n in range(config["num_hidden_layers"])):
        q, k, v = (
            np.stack(np.split(dense(x, f"{layer}.attention.self.{part}"), 12, axis=1))
            for part in ("query", "key", "value")
        )
        mixed = np.hstack(softmax(q @ k.mT / np.sqrt(q.shape[2]), axis=2) @ v)
        x = norm(x + dense(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = dense(x, f"{layer}.intermediate.dense")
        wide *= (1 + erf(wide / np.sqrt(2))) / 2
        x = norm(x + dense(wide, f"{layer}.output.dense"), f"{layer}.output")
    return x, dense


@functools.lru_cache(1)
def weights_of(name):
    stored = safetensors.numpy.load_file(source(name) / "model.safetensors")
    return {re.sub(r"^(bert|roberta)\.", "", key): value for key, value in stored.items()}


@functools.lru_cache(1)
def tokenizer_of(name):
    tokenizer = Tokenizer.from_file(str(source(name) / "tokenizer.json"))
    tokenizer.no_padding()
    return tokenizer


@pytest.mark.parametrize(
    ("language", "head"),
    [("zh", ("classifier.dense", "classifier.out_proj")), ("en", ("pooler.dense", "classifier"))],
)
def test_a_cross_encoder_agrees_with_full_precision(language, head):
    (query, *texts), name = PAIRS[language], LANGUAGES[language].cross_encoder
    outputs = [load_encoder(name, "cross-encoder").read(query, text) for text in texts]
    exact = [last_states(name, query, text) for text in texts]
    logits = [dense(np.tanh(dense(states[0], head[0])), head[1]).item() for states, dense in exact]
    assert [output.tokens for output in outputs] == [len(states) for states, _ in exact]
    found = [output.values.item() for output in outputs]
    assert found == pytest.approx(logits, abs=0.5)
    assert np.argsort(found).tolist() == np.argsort(logits).tolist()


def test_the_sentence_encoder_agrees_with_full_precision():
    name = ENGLISH.sentence_encoder
    for text in PAIRS["en"]:
        mean = last_states(name, text)[0].mean(axis=0)
        found = load_encoder(name, "sentence encoder").read(text).values
        assert found @ mean / np.linalg.norm(mean) > 0.98


def test_special_tokens_in_a_text_are_only_text_and_a_long_pair_is_cut():
    read = load_encoder(ENGLISH.cross_encoder, "cross-encoder").read
    assert read("a", "[SEP]").tokens == read("a", "[ sep ]").tokens
    assert read("long " * 300, "text " * 900).tokens == 256


@pytest.fixture
def folder(tmp_path, monkeypatch):
    shutil.copytree(source(ENGLISH.cross_encoder), tmp_path / "model")
    monkeypatch.setenv("SENSEBRIDGE_CACHE", str(tmp_path / "cache"))
    return tmp_path / "model"


def test_a_model_loads_from_a_folder_at_a_quarter_of_its_size(folder):
    own = load_encoder(str(folder), "cross-encoder").read(*PAIRS["en"][:2])
    [entry] = (folder.parent / "cache").glob("model-*/graph.onnx")
    assert entry.stat().st_size < 15e6
    assert own.values.item() > 5


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: (folder / "tokenizer.json").unlink(), "tokenizer.json"),
        (lambda folder: (folder / "model.safetensors").write_text("version 1"), "header"),
        (lambda folder: (folder / "config.json").write_text('{"model_type": "t5"}'), "is t5"),
    ],
)
def test_a_model_that_cannot_be_used_is_refused_with_the_cause(folder, spoil, cause):
    spoil(folder)
    with pytest.raises(SensebridgeError, match=f"Cannot use the model in .*{cause}"):
        load_encoder(str(folder), "cross-encoder")
