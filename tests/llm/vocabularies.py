"""Small tokenizers of both kinds, as tokenizer.json and as GGUF's metadata."""

LLAMA_3_WORDS = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


class Vocabulary:
    """`tokens` has the spellings. `controls` starts with the opening token and the ending one."""

    def __init__(self, template):
        self.template = template
        merged = [merge.replace(" ", "") for merge in self.merges]
        self.tokens = self.plain + merged + self.controls
        self.opening, self.ending = self.ids(self.controls[:2])

    def ids(self, spellings):
        return [self.tokens.index(spelling) for spelling in spellings]

    def as_json(self):
        opening = self.controls[0]
        added = [{"id": self.tokens.index(c), "content": c, "special": True} for c in self.controls]
        template = {
            "type": "TemplateProcessing",
            "single": [{"SpecialToken": {"id": opening}}, {"Sequence": {"id": "A"}}],
            "special_tokens": {opening: {"ids": [self.opening]}},
        }
        vocab = {spelling: i for i, spelling in enumerate(self.tokens)}
        return {
            "added_tokens": added,
            "post_processor": {"type": "Sequence", "processors": [template]},
            "model": {"type": "BPE", "vocab": vocab, "merges": self.merges},
        }

    def as_gguf(self, size):
        spare = [f"[PAD{i}]" for i in range(len(self.tokens), size)]
        types = [3 if token in self.controls else 1 for token in self.tokens] + [5] * len(spare)
        return {
            "tokenizer.chat_template": self.template,
            "tokenizer.ggml.tokens": self.tokens + spare,
            "tokenizer.ggml.token_type": types,
            "tokenizer.ggml.bos_token_id": self.opening,
            "tokenizer.ggml.eos_token_id": self.ending,
        }


class ByteLevel(Vocabulary):
    """Like Llama 3's. No merges lead to the token "Ġweft"."""

    def __init__(self, template="<|start_header_id|>"):
        printable = [b for b in range(256) if chr(b).isprintable() and b != 32]
        others = [b for b in range(256) if b not in printable]
        self.plain = [chr(b if b in printable else 256 + others.index(b)) for b in range(256)]
        self.plain.append("Ġweft")
        self.merges = [
            "h e",
            "Ġ t",
            "t h",
            "Ġt he",
            "' s",
            "Ġ Ġ",
            "Ã ©",
            "f Ã©",
            "3 4",
            "1 2",
            "a 1",
        ]
        self.merges += ["Ċ Ċ", "a a"]
        self.controls = ["<|begin_of_text|>", "<|end_of_text|>", "<|start_header_id|>"]
        self.controls += ["<|end_header_id|>", "<|eot_id|>", "<|im_start|>", "<|im_end|>"]
        super().__init__(template)

    def bytes_of(self, token):
        return bytes(self.plain.index(c) for c in self.tokens[token])

    def as_json(self):
        document = super().as_json()
        document["model"] |= {"ignore_merges": True, "merges": [m.split() for m in self.merges]}
        split = {"type": "Split", "pattern": {"Regex": LLAMA_3_WORDS}, "behavior": "Isolated"}
        steps = [split, {"type": "ByteLevel", "use_regex": False}]
        return document | {"pre_tokenizer": {"type": "Sequence", "pretokenizers": steps}}

    def as_gguf(self, size):
        return super().as_gguf(size) | {
            "tokenizer.ggml.model": "gpt2",
            "tokenizer.ggml.pre": "llama-bpe",
            "tokenizer.ggml.merges": self.merges,
        }


class SentencePiece(Vocabulary):
    """Like Llama 2's."""

    def __init__(self, template="[INST] <<SYS>>"):
        self.plain = [f"<0x{byte:02X}>" for byte in range(256)] + list("▁acefhtéINSTY[]/<>s")
        self.merges = ["h e", "▁ t", "t h", "▁t he", "f é", "▁ ▁", "a a"]
        self.controls = ["<s>", "</s>"]
        super().__init__(template)

    def bytes_of(self, token):
        return bytes([token]) if token < 256 else self.tokens[token].replace("▁", " ").encode()

    def as_json(self):
        replace = {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}
        steps = [{"type": "Prepend", "prepend": "▁"}, replace]
        return super().as_json() | {"normalizer": {"type": "Sequence", "normalizers": steps}}

    def as_gguf(self, size):
        scores = [-float(i) for i in range(size)]
        return super().as_gguf(size) | {
            "tokenizer.ggml.model": "llama",
            "tokenizer.ggml.scores": scores,
        }
