"""Prints the reference values of built-in.test.ts, without llama.cpp or our repack.

Usage: python forward_pass.py DIRECTORY, where DIRECTORY holds the publisher's files.
Needs: pip install numpy 'tokenizers<0.23'
"""

import json
import sys
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

PROMPT = (
    "<|im_start|>system\nImagine you are a 48-year-old nurse.<|im_end|>\n"
    "<|im_start|>user\nHow often do you sleep badly?\n"
    "(A) Never\n(B) Sometimes\n(C) Often\n(D) Always\nAnswer with the letter.<|im_end|>\n"
    "<|im_start|>assistant\n"
)

directory = Path(sys.argv[1])
config = json.loads((directory / "config.json").read_text())
tokenizer = Tokenizer.from_file(str(directory / "tokenizer.json"))
stored = np.memmap(directory / "model.safetensors", mode="r")
data_start = 8 + int(stored[:8].view("<u8")[0])
header = json.loads(bytes(stored[8:data_start]))

tokens = tokenizer.encode(PROMPT + "(").ids
length = len(tokens)
head_size = config["hidden_size"] // config["num_attention_heads"]
sharing = config["num_attention_heads"] // config["num_key_value_heads"]


def weight(name):
    entry = header[f"model.{name}.weight"]
    start, end = entry["data_offsets"]
    bfloat16 = stored[data_start + start : data_start + end].view("<u2")
    return (bfloat16.astype(np.uint32) << 16).view(np.float32).reshape(entry["shape"])


def normalize(x, name):
    return x / np.sqrt((x * x).mean(-1, keepdims=True) + config["rms_norm_eps"]) * weight(name)


def softmax(x):
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def rotate(x):
    half = head_size // 2
    angles = np.outer(np.arange(length), config["rope_theta"] ** (-np.arange(half) / half))
    turned = (x[..., :half] + 1j * x[..., half:]) * np.exp(1j * angles)
    return np.concatenate([turned.real, turned.imag], -1)


def attend(x, name):
    query, key, value = (
        (x @ weight(f"{name}.{part}_proj").T).reshape(length, -1, head_size).swapaxes(0, 1)
        for part in "qkv"
    )
    scores = rotate(query) @ rotate(key).repeat(sharing, 0).swapaxes(1, 2) / np.sqrt(head_size)
    future = np.triu(np.full((length, length), -np.inf), 1)
    heads = softmax(scores + future) @ value.repeat(sharing, 0)
    return heads.swapaxes(0, 1).reshape(length, -1) @ weight(f"{name}.o_proj").T


def feed_forward(x, name):
    gate, up = (x @ weight(f"{name}.{part}_proj").T for part in ("gate", "up"))
    return (gate / (1 + np.exp(-gate)) * up) @ weight(f"{name}.down_proj").T


embeddings = weight("embed_tokens")
state = embeddings[tokens].astype(np.float64)
for layer in (f"layers.{index}" for index in range(config["num_hidden_layers"])):
    state += attend(normalize(state, f"{layer}.input_layernorm"), f"{layer}.self_attn")
    state += feed_forward(normalize(state, f"{layer}.post_attention_layernorm"), f"{layer}.mlp")
logits = normalize(state[-2:], "norm") @ embeddings.T
candidates = [tokenizer.token_to_id(character) for character in "ABCD("]
first = softmax(logits[0, candidates])
letters = first[:4] + first[4] * softmax(logits[1, candidates[:4]])
print("tokens", length - 1, "first", first.round(6), "letters", letters.round(6))
