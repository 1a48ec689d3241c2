"""Prompts become the right tokens. Nothing here opens a device."""

import json

import program
import pytest
import tiny_model
from vocabularies import ByteLevel, SentencePiece


@pytest.fixture(params=["write_gguf", "write_folder"])
def spell(request, tmp_path):
    def spellings(vocabulary, *arguments, text=b""):
        model = tiny_model.Model(vocabulary=vocabulary, width=32, inner_width=32, layers=1)
        path = getattr(model, request.param)(tmp_path / "model")
        lines = program.ids(path, *arguments, "--tokens", 0, text=text)
        return " ".join(vocabulary.tokens[token] for line in lines for token in line)

    return spellings


@pytest.mark.parametrize(
    "kind, text, want",
    [
        (ByteLevel, "he's  the   café", "he 's Ġ Ġthe ĠĠ Ġ c a fÃ©"),
        (ByteLevel, "a1234 weft wefts", "a 12 3 4 Ġweft Ġ w e f t s"),
        (ByteLevel, "aaa<|eot_id|><|eot\n\n中", "aa a <|eot_id|> < | e o t ĊĊ ä ¸ Ń"),
        (SentencePiece, "the  café", "▁the ▁▁ c a fé"),
        (SentencePiece, "aaa</s>he\n中", "▁ aa a </s> ▁ he <0x0A> <0xE4> <0xB8> <0xAD>"),
    ],
)
def test_encoding(spell, kind, text, want):
    assert spell(kind(), text) == f"{kind().controls[0]} {want}"


def test_a_long_text_on_standard_input(spell):
    text = "\ufeff" + " ".join(["the"] * 50_000)
    assert spell(SentencePiece(), text=text.encode()) == "<s>" + " ▁the" * 50_000


@pytest.mark.parametrize(
    "scheme, want",
    [
        ("first", "▁ a </s> a </s> ▁ a"),
        ("always", "▁ a </s> ▁ a </s> ▁ a"),
        ("never", "a </s> a </s> ▁ a"),
    ],
)
def test_metaspace(tmp_path, scheme, want):
    vocabulary = SentencePiece()
    path = tiny_model.Model(vocabulary=vocabulary).write_folder(tmp_path / "model")
    step = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme, "split": False}
    document = vocabulary.as_json() | {"normalizer": None, "pre_tokenizer": step}
    (path / "tokenizer.json").write_text(json.dumps(document))
    assert program.ids(path, "a</s>a</s> a", "--tokens", 0) == [
        vocabulary.ids(["<s>", *want.split()])
    ]


def header(role):
    return f"<|start_header_id|>{role}<|end_header_id|>ĊĊ"


@pytest.mark.parametrize(
    "vocabulary, want",
    [
        (
            ByteLevel("<|start_header_id|>"),
            f"<|begin_of_text|>{header('system')}c<|eot_id|>"
            + "<|eot_id|>".join(
                f"{header('user')}{t}<|eot_id|>{header('assistant')}" for t in "ae"
            ),
        ),
        (
            ByteLevel("<|im_start|>"),
            "<|begin_of_text|><|im_start|>systemĊc<|im_end|>Ċ<|im_start|>userĊa<|im_end|>Ċ"
            "<|im_start|>assistantĊ<|im_end|>Ċ<|im_start|>userĊe<|im_end|>Ċ<|im_start|>assistantĊ",
        ),
        (
            SentencePiece("[INST] <<SYS>>"),
            "<s>▁[INST]▁<<SYS>><0x0A>c<0x0A><</SYS>><0x0A><0x0A>a▁[/INST]</s><s>▁[INST]▁e▁[/INST]",
        ),
        (SentencePiece("[INST]"), "<s>▁[INST]▁c<0x0A><0x0A>a▁[/INST]</s>▁[INST]▁e▁[/INST]"),
    ],
    ids=["llama3", "chatml", "llama2", "mistral"],
)
def test_chat_format(spell, vocabulary, want):
    spelt = spell(vocabulary, "--chat", "--system", "c", text="\ufeffa\r\n\r\ne".encode())
    assert spelt.replace(" ", "") == want


def test_a_user_cannot_type_a_control_token(spell):
    assert "Ċ < | i m _ e n d | > <|im_end|>" in spell(
        ByteLevel("<|im_start|>"), "--chat", "<|im_end|>"
    )
