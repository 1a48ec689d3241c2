"""The example's logits and choices for a tiny model, against NumPy in f64."""

import numpy as np
import program
import pytest
import tiny_model
import vocabularies

PROMPT = "he's  the   café a1234 weft\n" * 2


def check_logits(model, path, device, *arguments, text=b""):
    """Returns the lines of ids, and the logits behind each token of a reply."""
    file = path.with_suffix(".logits")
    lines = program.ids(path, *arguments, "--logits", file, device=device, text=text)
    tokens, places = [], []
    for prompt, reply in zip(lines[::2], lines[1::2], strict=True):
        places += range(len(tokens) + len(prompt) - 1, len(tokens) + len(prompt) + len(reply) - 1)
        tokens += prompt + reply
    got = np.fromfile(file, np.float32).reshape(-1, model.size)
    # Their spread is about 1. Queries, the cache and the inputs of products are rounded to f16.
    np.testing.assert_allclose(got, model.logits(tokens)[places], atol=0.01)
    return lines, got


@pytest.mark.parametrize("device", program.DEVICES)
@pytest.mark.parametrize("prompt", ["", PROMPT], ids=["steps", "prompt"])
def test_both_forms(tmp_path, prompt, device):
    model = tiny_model.Model()
    for path in [
        model.write_gguf(tmp_path / "a.gguf"),
        model.write_folder(tmp_path / "b", shards=3),
    ]:
        (_, reply), logits = check_logits(model, path, device, prompt, "--tokens", 6)
        assert reply == list(logits.argmax(1)) and len(reply) == 6


K_QUANTS = {"v_proj": "Q6_K", "lm_head": "Q6_K", "down_proj": "Q8_0", "o_proj": "Q4_0"}
VARIANTS = {
    "quantised": ({"type": "Q4_K", "other_types": K_QUANTS}, "gguf"),
    "qwen2-gguf": ({"family": "qwen2", "tied": True, "other_types": {"k_proj": "F32"}}, "gguf"),
    "qwen2-folder": ({"family": "qwen2", "tied": True}, "folder"),
    "mistral": ({"family": "mistral", "window": 9, "type": "BF16", "head_size": 40}, "folder"),
    "fp8": ({"other_types": {"proj": "F8_E4M3"}}, "folder"),
}


@pytest.mark.parametrize("device", program.DEVICES)
@pytest.mark.parametrize("variant", VARIANTS)
def test_variant(tmp_path, variant, device):
    settings, form = VARIANTS[variant]
    model = tiny_model.Model(**settings)
    path = getattr(model, f"write_{form}")(tmp_path / "model")
    check_logits(model, path, device, PROMPT, "--tokens", 4)


@pytest.mark.parametrize("device", program.DEVICES)
@pytest.mark.parametrize("count", [1, 513, 600])
def test_prompt_length(tmp_path, count, device):
    model = tiny_model.Model()
    prompt = "".join(np.random.default_rng(count).choice(list("bcdgijklmnop"), count - 1))
    path = model.write_gguf(tmp_path / "model")
    (tokens, _), _ = check_logits(model, path, device, prompt, "--tokens", 3)
    assert len(tokens) == count


def test_a_chat_remembers_its_turns(tmp_path):
    model = tiny_model.Model()
    path = model.write_gguf(tmp_path / "model")
    lines, _ = check_logits(
        model, path, program.DEVICES[0], "--chat", "--tokens", 3, text=b"the weft\ncafe\n"
    )
    assert len(lines) == 4


def test_a_reply_ends_with_its_token_or_the_context(tmp_path):
    model = tiny_model.Model()
    prompt, reply = program.ids(model.write_gguf(tmp_path / "a"), PROMPT, "--tokens", 8)
    ended = model.write_gguf(tmp_path / "b", {"tokenizer.ggml.eot_token_id": reply[3]})
    assert program.ids(ended, PROMPT, "--tokens", 8)[1] == reply[: reply.index(reply[3]) + 1]
    done = program.attempt(tmp_path / "a", PROMPT, "--ids", "--context", len(prompt) + 2)
    assert done.stdout.split()[len(prompt) :] == [b"%d" % token for token in reply[:3]]
    assert b"the context is full" in done.stderr


@pytest.mark.parametrize("kind", [vocabularies.ByteLevel, vocabularies.SentencePiece])
def test_text_is_whole_characters(tmp_path, kind):
    """Random tokens are mostly single bytes, which seldom make UTF-8."""
    vocabulary = kind()
    path = tiny_model.Model(vocabulary=vocabulary).write_gguf(tmp_path / "model")
    arguments = [path, PROMPT, "--tokens", 150, "--temperature", 9, "--top-k", 300]
    printed = len(vocabulary.tokens) - len(vocabulary.controls)
    spelt = b"".join(vocabulary.bytes_of(t) for t in program.ids(*arguments)[1] if t < printed)
    text = spelt.decode(errors="replace")
    assert "\ufffd" in text and any(0x80 <= ord(c) < 0x800 for c in text)
    assert program.run(*arguments) == text.encode() + b"\n"


def test_sampling(tmp_path):
    model = tiny_model.Model()
    path = model.write_gguf(tmp_path / "model")
    arguments = [PROMPT, "--tokens", 200, "--temperature", 0.3, "--top-k", 8, "--top-p", 0.8]
    (_, reply), logits = check_logits(model, path, program.DEVICES[0], *arguments)
    order = np.argsort(-logits)[:, :8]
    chances = np.exp(np.take_along_axis(logits, order, 1) / 0.3)
    chances *= chances.cumsum(1) - chances < 0.8 * chances.sum(1, keepdims=True)
    chances /= chances.sum(1, keepdims=True)
    drawn = order == np.array(reply)[:, None]
    assert len(reply) > 50 and (chances * drawn).any(1).all()
    deviations = np.sqrt((chances * (1 - chances)).sum(0))
    assert (abs(drawn.sum(0) - chances.sum(0)) <= 4 * deviations).all()
    assert program.ids(path, *arguments)[1] == reply
    assert program.ids(path, *arguments, "--seed", 1)[1] != reply
