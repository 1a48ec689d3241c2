"""Holds the GPT-2 example against Hugging Face transformers in f32, and times both.

    python tests/gpt2/compare.py build/bin/gpt2 [--model FOLDER] [--device cuda --device vulkan]

It needs PyTorch and transformers, so CI does not run it. With no folder, it makes random weights
of GPT-2's size.
"""

import argparse
import os
import pathlib
import re
import subprocess
import sys
import tempfile
import time
from typing import Any

import numpy as np
import random_model
import torch  # type: ignore[import-not-found]
import transformers  # type: ignore[import-not-found]


def generate(model: Any, prompt: list[int], count: int) -> tuple[Any, float]:
    """Returns each step's logits, and the tokens a second after the first."""
    tokens, cache, logits = torch.tensor([prompt], device=model.device), None, []
    with torch.inference_mode():
        for step in range(count):
            result = model(tokens, past_key_values=cache, use_cache=True)
            cache = result.past_key_values
            logits.append(result.logits[0, -1])
            tokens = logits[-1].argmax().view(1, 1)
            tokens.item()  # as a program that prints them must
            if step == 0:
                start = time.perf_counter()
    rate = (count - 1) / (time.perf_counter() - start)
    return torch.stack(logits).cpu().numpy(), rate


def run_example(command: list[Any], device: str) -> float:
    environment = os.environ | {"WEFT_DEVICE": device}
    done = subprocess.run(command, env=environment, capture_output=True)
    if done.returncode != 0:
        sys.exit(done.stderr.decode())
    return float(re.findall(rb"at (\d+) a second", done.stderr)[0])


def compare(options: argparse.Namespace, folder: pathlib.Path, scratch: pathlib.Path) -> bool:
    model = transformers.GPT2LMHeadModel.from_pretrained(folder, dtype=torch.float32)
    model = model.to("cuda" if torch.cuda.is_available() else "cpu").eval()
    prompt = transformers.GPT2Tokenizer.from_pretrained(folder).encode(options.prompt)
    generate(model, prompt, 8)
    want, baseline = generate(model, prompt, options.tokens)
    print(
        f"transformers {transformers.__version__}, {model.device}: {baseline:.0f} tokens a second"
    )
    agree = True
    for device in options.device or [""]:
        command = [options.program, folder, options.prompt, str(options.tokens)]
        run_example([*command, scratch / "logits"], device)  # this fills the kernel cache too
        rate = run_example(command, device)
        got = np.fromfile(scratch / "logits", np.float32).reshape(-1, want.shape[1])
        error = np.abs(got - want[: len(got)]).max() / np.abs(want).max()
        same = (got.argmax(1) == want[: len(got)].argmax(1)).sum()
        agree &= bool(same == len(got) and error < 1e-4)
        print(f"weft {device}: {rate:.0f} tokens a second, {rate / baseline:.1f}x; ", end="")
        print(f"{same} of {len(got)} tokens equal, logits within {error:.1e} of the largest")
    return agree


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("program")
    parser.add_argument("--model", type=pathlib.Path)
    parser.add_argument("--device", action="append")
    parser.add_argument("--prompt", default="The weft is the thread that crosses every warp, and")
    parser.add_argument("--tokens", type=int, default=256)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = pathlib.Path(name)
        if not options.model:
            random_model.write(scratch, layers=12, heads=12, width=768, context=1024, size=50257)
        return 0 if compare(options, options.model or scratch, scratch) else 1


if __name__ == "__main__":
    sys.exit(main())
