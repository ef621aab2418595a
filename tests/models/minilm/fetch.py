"""Fetches the files of all-MiniLM-L6-v2 that are not exported from it.

Usage: fetch.py weights|int8-onnx FOLDER

Writes model.safetensors, vocab.txt, and PyTorch's results in sentences.pt; or else model.onnx, for the benchmark.
"""

import re
import shutil
import sys
from pathlib import Path
from pydoc_data.topics import topics

import torch
from huggingface_hub import hf_hub_download
from transformers import AutoModel, AutoTokenizer

NAME = "sentence-transformers/all-MiniLM-L6-v2"
EVERYDAY = [
    "The café on the corner doesn't open until 9:30 on Sundays!",
    "How do I get from the airport to 東京 station?",
    "She paid $1,250.99 for a second-hand piano (and regretted it).",
    "Heavy rain is expected across the north tomorrow.",
    "Hello",
]


def sentences() -> list[str]:
    """A few everyday sentences, and a hundred from Python's language reference."""
    text = " ".join(" ".join(topics[name] for name in sorted(topics)).split())
    found = dict.fromkeys(re.findall(r"(?<=\. )[A-Z][a-z][A-Za-z ,]{30,160}\.", text))
    return EVERYDAY + list(found)[:100]


def main() -> None:
    part, folder = sys.argv[1], Path(sys.argv[2])
    if part == "int8-onnx":
        shutil.copyfile(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx"), folder / "model.onnx")
        return

    for name in ("model.safetensors", "vocab.txt"):
        shutil.copyfile(hf_hub_download(NAME, name), folder / name)
    texts, tokenizer = sentences(), AutoTokenizer.from_pretrained(NAME)
    batch = tokenizer(texts, padding=True, return_tensors="pt")
    with torch.no_grad():
        states = AutoModel.from_pretrained(NAME)(**batch).last_hidden_state
    embeddings = torch.nn.functional.normalize((states * batch.attention_mask[..., None]).sum(1))
    torch.save(
        {"texts": texts, "tokens": tokenizer(texts).input_ids, "embeddings": embeddings}, folder / "sentences.pt"
    )


if __name__ == "__main__":
    main()
