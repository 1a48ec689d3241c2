"""Writes a GPT-2 folder with random weights."""

import json
import pathlib
import struct
from typing import Any

import numpy as np

MERGES = ["Ġ t", "h e", "Ġt he", "' s", "Ġ Ġ", "e Ġ", "Ã ©", "f Ã©", "1 2", "a 1"]


def byte_spellings() -> list[str]:
    printable = [b for b in range(256) if chr(b).isprintable() and b != 32]
    others = [b for b in range(256) if b not in printable]
    return [chr(b if b in printable else 256 + others.index(b)) for b in range(256)]


def vocabulary(size: int) -> list[str]:
    tokens = byte_spellings() + [merge.replace(" ", "") for merge in MERGES] + ["<|endoftext|>"]
    return tokens + [f"<{i}>" for i in range(len(tokens), size)]


def write(
    folder: pathlib.Path,
    layers: int,
    heads: int,
    width: int,
    context: int,
    size: int,
    dtype: type = np.float32,
    spread: float = 0.02,
) -> dict[str, Any]:
    shapes: dict[str, tuple[int, ...]] = {
        "wte.weight": (size, width),
        "wpe.weight": (context, width),
    }
    affines: dict[str, tuple[int, ...]] = {"ln_f": (width,)}
    for i in range(layers):
        affines |= {
            f"h.{i}.ln_1": (width,),
            f"h.{i}.attn.c_attn": (width, 3 * width),
            f"h.{i}.attn.c_proj": (width, width),
            f"h.{i}.ln_2": (width,),
            f"h.{i}.mlp.c_fc": (width, 4 * width),
            f"h.{i}.mlp.c_proj": (4 * width, width),
        }
    for name, shape in affines.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[-1:]}
    random = np.random.default_rng(1)
    weights: dict[str, Any] = {}
    header: dict[str, Any] = {"__metadata__": {"format": "pt"}}
    offset = 0
    for name, shape in shapes.items():
        center = "ln_" in name and name.endswith("weight")
        weights[name] = (random.standard_normal(shape, np.float32) * spread + center).astype(dtype)
        span = [offset, offset := offset + weights[name].nbytes]
        kind = f"F{8 * weights[name].itemsize}"
        header[f"transformer.{name}"] = {"dtype": kind, "shape": shape, "data_offsets": span}
    text = json.dumps(header).encode()
    with open(folder / "model.safetensors", "wb") as file:
        file.write(struct.pack("<Q", len(text)) + text)
        for tensor in weights.values():
            tensor.tofile(file)
    config = {"model_type": "gpt2", "n_layer": layers, "n_head": heads, "n_embd": width}
    config |= {"n_positions": context, "vocab_size": size}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "vocab.json").write_text(json.dumps({t: i for i, t in enumerate(vocabulary(size))}))
    (folder / "merges.txt").write_text("\r\n".join(["#version: 0.2", *MERGES]), encoding="utf-8")
    return weights
