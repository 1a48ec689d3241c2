"""A real model, against transformers in f32. LLM_MODEL names another model, or a folder."""

import os
import pathlib

import numpy as np
import program
import pytest
import tiny_model

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")
tokenizers = pytest.importorskip("tokenizers")
hub = pytest.importorskip("huggingface_hub")

MODEL = os.environ.get("LLM_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")
SYSTEM, QUESTION = "You are a weaver.", "What is the difference between warp and weft?"


@pytest.fixture(scope="module")
def folder():
    if os.path.isdir(MODEL):
        return MODEL
    try:
        return hub.snapshot_download(
            MODEL, allow_patterns=["*.json", "*.jinja", "model*.safetensors"]
        )
    except OSError as error:
        pytest.skip(f"{MODEL} cannot be downloaded: {error}")


@pytest.fixture(scope="module")
def tokenizer(folder):
    return transformers.AutoTokenizer.from_pretrained(folder)


@pytest.mark.parametrize("family, window", [("llama", 0), ("qwen2", 0), ("mistral", 9)])
def test_the_reference_of_the_other_tests(tmp_path, family, window):
    tiny = tiny_model.Model(family=family, window=window, tied=family == "qwen2")
    path = tiny.write_folder(tmp_path / "model", shards=2)
    model = transformers.AutoModelForCausalLM.from_pretrained(path, dtype=torch.float32)
    tokens = list(range(100))
    with torch.inference_mode():
        want = model(torch.tensor([tokens])).logits[0].numpy()
    np.testing.assert_allclose(tiny.logits(tokens), want, atol=1e-3)


def test_tokens(folder, tokenizer):
    """Against the file's own steps: transformers puts others in their place for some models."""
    text = pathlib.Path(__file__).read_text() + tokenizer.eos_token
    text += "I'LL pay 12345.67€ for Ünïcödé,\u00a0織物 и ткань 🧶👩‍🔬\r\n\r\n\t  ٣٤ ½  "
    want = tokenizers.Tokenizer.from_file(f"{folder}/tokenizer.json").encode(text).ids
    assert program.ids(folder, "--tokens", 0, text=text.encode()) == [want]


@pytest.mark.parametrize("device", program.DEVICES)
def test_a_reply(tmp_path, folder, tokenizer, device):
    arguments = [folder, QUESTION, "--chat", "--system", SYSTEM, "--tokens", 16]
    prompt, reply = program.ids(*arguments, "--logits", tmp_path / "logits", device=device)
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": QUESTION}]
    chat = tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_dict=True)
    assert prompt == chat["input_ids"]

    model = transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32)
    with torch.inference_mode():
        want = model(torch.tensor([prompt + reply])).logits[0, len(prompt) - 1 : -1].numpy()
    got = np.fromfile(tmp_path / "logits", np.float32).reshape(want.shape)
    error = np.abs(got - want).max() / np.abs(want).max()
    print(f"{device}: the logits differ by {error:.1e} of the largest")
    assert error < 5e-3
    assert reply == list(want.argmax(1))
    text = tokenizer.decode(reply, skip_special_tokens=True)
    assert program.run(*arguments, device=device) == text.encode() + b"\n"
