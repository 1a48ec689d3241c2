"""A damaged or unknown model, or a wrong command, gets a message that names the cause."""

import dataclasses
import json

import numpy as np
import program
import pytest
import tiny_model


@pytest.fixture(scope="module")
def model():
    return tiny_model.Model(layers=1)


def refusal(*arguments, status=1, **options):
    done = program.attempt(*arguments, **options)
    assert (done.returncode, done.stdout) == (status, b"")
    return done.stderr.decode(errors="replace")


def setting(**changes):
    return lambda old: json.dumps(json.loads(old) | changes).encode()


@pytest.mark.parametrize(
    "name, change, words",
    [
        ("model.safetensors", lambda old: old[:-1], "cut short"),
        ("model.safetensors", lambda old: old[:50], "no header"),
        ("model.safetensors", lambda old: b"version https://git-lfs.github.com", "Git LFS"),
        ("model.safetensors", lambda old: old.replace(b'"F16"', b'"I16"', 1), "is I16"),
        ("config.json", lambda old: b"", "no JSON object"),
        (
            "config.json",
            setting(hidden_size=128),
            "333 by 256, but the model's sizes imply 333 by 128",
        ),
        ("config.json", setting(hidden_size=None), "needs hidden_size"),
        ("config.json", setting(model_type="gpt2"), "'gpt2'"),
        ("config.json", setting(hidden_act="relu"), "'relu'"),
        ("config.json", setting(rope_scaling={"type": "yarn"}), "'yarn'"),
        ("config.json", setting(num_key_value_heads=3), "3 key heads"),
        ("config.json", setting(vocab_size=100), "the model has 100 tokens"),
        ("tokenizer.json", setting(model={"type": "Unigram"}), "'Unigram'"),
        ("tokenizer.json", setting(normalizer={"type": "Lowercase"}), "Lowercase"),
    ],
)
def test_folder(tmp_path, model, name, change, words):
    path = model.write_folder(tmp_path / "model")
    (path / name).write_bytes(change((path / name).read_bytes()))
    assert words in refusal(path, "a")


def test_a_missing_shard(tmp_path, model):
    path = model.write_folder(tmp_path / "model", shards=2)
    (path / "model-1.safetensors").unlink()
    assert "model-1.safetensors: No such file" in refusal(path, "a")


@pytest.mark.parametrize(
    "changes, words",
    [
        ({"general.architecture": "gemma"}, "'gemma'"),
        ({"tokenizer.ggml.pre": "tekken"}, "'tekken'"),
        ({"tokenizer.ggml.eos_token_id": 999}, "the id 999"),
        ({"llama.block_count": 2}, "no tensor blk.1.attn_norm.weight"),
        ({"llama.rope.dimension_count": 32}, "the whole of each head"),
        ({"split.count": 2}, "one part of a model"),
    ],
)
def test_gguf_metadata(tmp_path, model, changes, words):
    assert words in refusal(model.write_gguf(tmp_path / "model", changes), "a")


def test_tensors_of_other_models(tmp_path, monkeypatch):
    model = tiny_model.Model(layers=1)
    model.add_vector("model.layers.0.self_attn.q_norm.weight", 64)
    assert "q_norm" in refusal(model.write_folder(tmp_path / "a"), "a")
    monkeypatch.setitem(tiny_model.GGUF_TYPES, "Q5_K", 13)
    name = "model.embed_tokens.weight"
    model.tensors[name] = dataclasses.replace(model.tensors[name], type="Q5_K")
    assert "token_embd.weight is Q5_K" in refusal(model.write_gguf(tmp_path / "b"), "a")


def test_a_damaged_gguf(tmp_path, model):
    path = model.write_gguf(tmp_path / "model")
    whole = path.read_bytes()
    for size, words in [
        (0, "no GGUF file"),
        (30, "cut short"),
        (5000, "cut short"),
        (-1, "cut short"),
    ]:
        path.write_bytes(whole[:size])
        assert words in refusal(path, "a")
    count = whole.index(b"ggml.token_type") + len(b"ggml.token_type") + 8
    path.write_bytes(whole[:count] + (1 << 30).to_bytes(8, "little") + whole[count + 8 :])
    assert "a list of" in refusal(path, "a")
    header = whole[: whole.rindex(b"ffn_down") + 1000]
    random = np.random.default_rng(1)
    for place in random.integers(len(header) - 1000, size=100):
        path.write_bytes(header[:place] + random.bytes(2) + header[place + 2 :])
        assert program.attempt(path, "the café", "--tokens", 0).returncode in (0, 1)


def test_commands(tmp_path, model):
    path = model.write_gguf(tmp_path / "model", {"tokenizer.chat_template": ""})
    assert "No such file" in refusal(tmp_path / "absent", "a")
    assert "not UTF-8" in refusal(path, b"caf\xe9")
    assert "UTF-16" in refusal(path, text="the".encode("utf-16"))
    assert "1025 tokens, and the context holds 1024" in refusal(path, "b" * 1024)
    assert "the model's limit of 1024" in refusal(path, "a", "--context", 2000)
    assert "no chat template" in refusal(path, "a", "--chat")
    assert "from 1 to 1024" in refusal(path, "a", "--top-k", 0, status=2)
    assert "Usage" in refusal(status=2)
