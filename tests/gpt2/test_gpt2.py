"""The GPT-2 example on a tiny random model, against NumPy in f64."""

import os
import subprocess

import numpy as np
import pytest
import random_model

LAYERS, HEADS, WIDTH, CONTEXT, SIZE = 2, 2, 32, 80, 301
PROMPT = "he's  the   café a12<|endoftext|>\n" * 3
PARTS = "he 's Ġ Ġthe ĠĠ Ġ c a fÃ© Ġ a 12 <|endoftext|> Ċ".split() * 3


def run(folder, *arguments, device="vulkan"):
    command = [os.environ["GPT2"], folder, *arguments]
    environment = os.environ | {"WEFT_DEVICE": device}
    return subprocess.run(command, capture_output=True, env=environment, timeout=600)


def reference_logits(weights, tokens):
    w = {name: tensor.astype(np.float64) for name, tensor in weights.items()}

    def norm(x, name):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + 1e-5)
        return x * w[f"{name}.weight"] + w[f"{name}.bias"]

    def linear(x, name):
        return x @ w[f"{name}.weight"] + w[f"{name}.bias"]

    count = len(tokens)
    x = w["wte.weight"][tokens] + w["wpe.weight"][:count]
    for i in range(LAYERS):
        mixed = linear(norm(x, f"h.{i}.ln_1"), f"h.{i}.attn.c_attn")
        q, k, v = mixed.reshape(count, 3, HEADS, -1).transpose(1, 2, 0, 3)
        shares = np.tril(np.exp(q @ k.transpose(0, 2, 1) / np.sqrt(WIDTH // HEADS)))
        attended = (shares / shares.sum(-1, keepdims=True) @ v).transpose(1, 0, 2)
        x = x + linear(attended.reshape(count, WIDTH), f"h.{i}.attn.c_proj")
        h = linear(norm(x, f"h.{i}.ln_2"), f"h.{i}.mlp.c_fc")
        h = h / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (h + 0.044715 * h**3)))
        x = x + linear(h, f"h.{i}.mlp.c_proj")
    return norm(x, "ln_f") @ w["wte.weight"].T


@pytest.mark.parametrize("device, dtype", [("vulkan", np.float32), ("opencl", np.float16)])
def test_logits_and_text(tmp_path, device, dtype):
    weights = random_model.write(tmp_path, LAYERS, HEADS, WIDTH, CONTEXT, SIZE, dtype, spread=0.3)
    new = 30 if device == "vulkan" else 3
    done = run(tmp_path, PROMPT, str(new), tmp_path / "logits", device=device)
    assert done.returncode == 0, done.stderr
    logits = np.fromfile(tmp_path / "logits", np.float32).reshape(new, SIZE)
    spellings = random_model.vocabulary(SIZE)
    chosen = list(logits.argmax(1))
    tokens = [spellings.index(part) for part in PARTS] + chosen
    want = reference_logits(weights, tokens)[len(PARTS) - 1 : -1]
    np.testing.assert_allclose(logits, want, atol=1e-4)
    text = bytes(spellings.index(c) for token in chosen for c in spellings[token])
    assert done.stdout == PROMPT.encode() + text + b"\n"


@pytest.mark.parametrize(
    "name, change, words",
    [
        ("model.safetensors", lambda old: old[:-1], "cut short"),
        ("model.safetensors", lambda old: b"version https://git-lfs", "no header"),
        ("config.json", lambda old: old.replace(b"32", b"64"), "config.json implies"),
        ("config.json", lambda old: old[:-1] + b',"activation_function":"relu"}', "relu"),
        ("config.json", lambda old: old, "pass the model's limit of 80"),
        ("vocab.json", lambda old: b"", "no JSON object"),
    ],
)
def test_faults(tmp_path, name, change, words):
    random_model.write(tmp_path, LAYERS, HEADS, WIDTH, CONTEXT, SIZE)
    (tmp_path / name).write_bytes(change((tmp_path / name).read_bytes()))
    done = run(tmp_path, PROMPT)
    assert (done.returncode, done.stdout) == (1, b"") and words in done.stderr.decode()
