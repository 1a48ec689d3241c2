"""A tiny seeded model of the Llama family: its files in both forms, and its logits by NumPy."""

import dataclasses
import json
import struct

import blocks
import numpy as np
import vocabularies

GGUF_NAMES = {
    "model.embed_tokens": "token_embd",
    "model.norm": "output_norm",
    "lm_head": "output",
    "model.layers": "blk",
    "input_layernorm": "attn_norm",
    "self_attn.q_proj": "attn_q",
    "self_attn.k_proj": "attn_k",
    "self_attn.v_proj": "attn_v",
    "self_attn.o_proj": "attn_output",
    "post_attention_layernorm": "ffn_norm",
    "mlp.gate_proj": "ffn_gate",
    "mlp.up_proj": "ffn_up",
    "mlp.down_proj": "ffn_down",
}
GGUF_TYPES = {"F32": 0, "F16": 1, "Q4_0": 2, "Q8_0": 8, "Q4_K": 12, "Q6_K": 14, "BF16": 30}
ROPE_SCALING = {
    "rope_type": "llama3",
    "factor": 8,
    "low_freq_factor": 1,
    "high_freq_factor": 4,
    "original_max_position_embeddings": 64,
}


@dataclasses.dataclass
class Tensor:
    type: str
    stored: np.ndarray  # with the shape of `values`, or with a row of bytes for each of its rows
    values: np.ndarray


@dataclasses.dataclass
class Model:
    family: str = "llama"
    type: str = "F16"
    other_types: dict = dataclasses.field(default_factory=dict)  # by a part of the tensor's name
    tied: bool = False
    window: int = 0
    vocabulary: object = dataclasses.field(default_factory=vocabularies.ByteLevel)
    size: int = 333
    width: int = 256
    inner_width: int = 512
    heads: int = 4
    key_heads: int = 2
    head_size: int = 64
    layers: int = 2
    context: int = 1024

    def __post_init__(self):
        self.random = np.random.default_rng(1)
        self.tensors = {}
        self.add_matrix("model.embed_tokens", self.size, self.width)
        self.add_vector("model.norm.weight", self.width, mean=1)
        if not self.tied:
            self.add_matrix("lm_head", self.size, self.width)
        for layer in range(self.layers):
            name = f"model.layers.{layer}."
            for norm in ["input_layernorm", "post_attention_layernorm"]:
                self.add_vector(f"{name}{norm}.weight", self.width, mean=1)
            for part, heads in [("q", self.heads), ("k", self.key_heads), ("v", self.key_heads)]:
                self.add_matrix(f"{name}self_attn.{part}_proj", heads * self.head_size, self.width)
                if self.family == "qwen2":
                    self.add_vector(f"{name}self_attn.{part}_proj.bias", heads * self.head_size)
            self.add_matrix(f"{name}self_attn.o_proj", self.width, self.heads * self.head_size)
            self.add_matrix(f"{name}mlp.gate_proj", self.inner_width, self.width)
            self.add_matrix(f"{name}mlp.up_proj", self.inner_width, self.width)
            self.add_matrix(f"{name}mlp.down_proj", self.width, self.inner_width)

    def add_vector(self, name, count, mean=0):
        values = self.random.normal(mean, 0.3, count).astype(np.float32)
        self.tensors[name] = Tensor("F32", values, values)

    def add_matrix(self, name, rows, columns):
        kind = next((t for part, t in self.other_types.items() if part in name), self.type)
        stored, values = blocks.random_matrix(self.random, kind, rows, columns)
        if kind.startswith("F8"):  # with a scale for each row, or with one for all
            count = 1 if "mlp" in name else rows
            scales = np.float32(self.random.uniform(0.5, 1, (count, 1)) / np.sqrt(columns))
            self.tensors[f"{name}.weight_scale"] = Tensor("F32", scales, scales)
            values = values * scales
        self.tensors[f"{name}.weight"] = Tensor(kind, stored, values)

    # ---- The reference, which follows transformers ----

    def rope_factors(self):
        wavelengths = 2 * np.pi * 5000 ** (np.arange(0, self.head_size, 2) / self.head_size)
        smooth = (64 / wavelengths - 1) / (4 - 1)
        between = 1 / ((1 - smooth) / 8 + smooth)
        factors = np.where(wavelengths < 64 / 4, 1, np.where(wavelengths > 64, 8, between))
        return factors if self.family == "llama" else np.ones_like(factors)

    def logits(self, tokens):
        w = {name: tensor.values.astype(np.float64) for name, tensor in self.tensors.items()}
        count = len(tokens)
        frequencies = 5000 ** -(np.arange(0, self.head_size, 2) / self.head_size)
        angles = np.tile(np.outer(np.arange(count), frequencies / self.rope_factors()), 2)
        seen = np.tri(count) - np.tri(count, k=-(self.window or count))

        def norm(x, name):
            return x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-4) * w[f"{name}.weight"]

        def linear(x, name):
            return x @ w[f"{name}.weight"].T + w.get(f"{name}.bias", 0)

        def by_head(x):
            x = x.reshape(count, -1, self.head_size).swapaxes(0, 1)
            return x.repeat(self.heads // len(x), 0)

        def rope(x):
            first, second = np.split(x, 2, -1)
            return x * np.cos(angles) + np.concatenate([-second, first], -1) * np.sin(angles)

        x = w["model.embed_tokens.weight"][tokens]
        for layer in range(self.layers):
            name = f"model.layers.{layer}."
            h = norm(x, f"{name}input_layernorm")
            q, k, v = (by_head(linear(h, f"{name}self_attn.{part}_proj")) for part in "qkv")
            shares = seen * np.exp(rope(q) @ rope(k).swapaxes(1, 2) / np.sqrt(self.head_size))
            attended = (shares / shares.sum(-1, keepdims=True) @ v).swapaxes(0, 1)
            x = x + linear(attended.reshape(count, -1), f"{name}self_attn.o_proj")
            h = norm(x, f"{name}post_attention_layernorm")
            gate, up = linear(h, f"{name}mlp.gate_proj"), linear(h, f"{name}mlp.up_proj")
            x = x + linear(gate / (1 + np.exp(-gate)) * up, f"{name}mlp.down_proj")
        return linear(norm(x, "model.norm"), "model.embed_tokens" if self.tied else "lm_head")

    # ---- The files ----

    def write_folder(self, path, shards=1):
        path.mkdir()
        files = {
            name: f"model-{i % shards}.safetensors" if shards > 1 else "model.safetensors"
            for i, name in enumerate(self.tensors)
        }
        for file in set(files.values()):
            write_safetensors(
                path / file, {n: t for n, t in self.tensors.items() if files[n] == file}
            )
        config = {
            "model_type": self.family,
            "vocab_size": self.size,
            "hidden_size": self.width,
            "intermediate_size": self.inner_width,
            "num_attention_heads": self.heads,
            "num_key_value_heads": self.key_heads,
            "head_dim": self.head_size,
            "num_hidden_layers": self.layers,
            "max_position_embeddings": self.context,
            "rms_norm_eps": 1e-4,
            "rope_theta": 5000,
            "rope_scaling": ROPE_SCALING if self.family == "llama" else None,
            "sliding_window": self.window or None,
            "tie_word_embeddings": self.tied,
            "eos_token_id": self.vocabulary.ending,
        }
        documents = {
            "config.json": config,
            "tokenizer.json": self.vocabulary.as_json(),
            "tokenizer_config.json": {"chat_template": self.vocabulary.template},
        }
        if shards > 1:
            documents["model.safetensors.index.json"] = {"metadata": {}, "weight_map": files}
        for name, document in documents.items():
            (path / name).write_text(json.dumps(document))
        return path

    def write_gguf(self, path, changes=None):
        settings = {
            "embedding_length": self.width,
            "feed_forward_length": self.inner_width,
            "attention.head_count": self.heads,
            "attention.head_count_kv": self.key_heads,
            "attention.key_length": self.head_size,
            "attention.layer_norm_rms_epsilon": 1e-4,
            "block_count": self.layers,
            "context_length": self.context,
            "rope.freq_base": 5000.0,
        }
        metadata = {"general.architecture": self.family}
        metadata |= {f"{self.family}.{name}": value for name, value in settings.items()}
        metadata |= self.vocabulary.as_gguf(self.size) | (changes or {})
        factors = np.float32(self.rope_factors())
        tensors = {"rope_freqs.weight": Tensor("F32", factors, factors)}
        for name, tensor in self.tensors.items():
            if self.family == "llama" and ("q_proj" in name or "k_proj" in name):
                halves = tensor.stored.reshape(-1, 2, self.head_size // 2, tensor.stored.shape[1])
                tensor = dataclasses.replace(tensor, stored=halves.swapaxes(1, 2))
            for old, new in GGUF_NAMES.items():
                name = name.replace(old, new)
            tensors[name] = tensor
        write_gguf(path, metadata, tensors)
        return path


def write_safetensors(path, tensors):
    header, offset = {"__metadata__": {"format": "pt"}}, 0
    for name, tensor in tensors.items():
        span = [offset, offset := offset + tensor.stored.nbytes]
        header[name] = {"dtype": tensor.type, "shape": tensor.values.shape, "data_offsets": span}
    text = json.dumps(header).encode()
    contents = b"".join(tensor.stored.tobytes() for tensor in tensors.values())
    path.write_bytes(struct.pack("<Q", len(text)) + text + contents)


def gguf_value(value):
    """Returns the number of its type, and its bytes."""
    if isinstance(value, str):
        return 8, struct.pack("<Q", len(value.encode())) + value.encode()
    if isinstance(value, list):
        types, items = zip(*map(gguf_value, value), strict=True)
        return 9, struct.pack("<IQ", types[0], len(items)) + b"".join(items)
    number, code = {bool: (7, "?"), int: (4, "I"), float: (6, "f")}[type(value)]
    return number, struct.pack(f"<{code}", value)


def write_gguf(path, metadata, tensors):
    header, offset = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(metadata)), 0
    for name, value in metadata.items():
        number, contents = gguf_value(value)
        header += gguf_value(name)[1] + struct.pack("<I", number) + contents
    for name, tensor in tensors.items():
        shape = tensor.values.shape[::-1]
        header += gguf_value(name)[1]
        header += struct.pack(
            f"<I{len(shape)}QIQ", len(shape), *shape, GGUF_TYPES[tensor.type], offset
        )
        offset += tensor.stored.nbytes + -tensor.stored.nbytes % 32
    with open(path, "wb") as file:
        file.write(header)
        for tensor in tensors.values():
            file.write(bytes(-file.tell() % 32))
            file.write(tensor.stored.tobytes())
