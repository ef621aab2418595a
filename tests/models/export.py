"""Exports one published model, with inputs and PyTorch's outputs for them.

Usage: export.py NAME pt2|onnx FOLDER

Writes default.pt2, decomposed.pt2 and cases.safetensors; or else model.onnx, for the benchmark.
"""

import sys
import warnings
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import nn
from torch.export import Dim
from torch.utils._pytree import tree_leaves

SENTENCES = ["The quick brown fox jumps over the lazy dog.", "Browsers run models too.", "Hello"]


def images(count=1):
    return torch.randn(count, 3, 224, 224)


# Each recipe gives a model, its calls as keyword arguments, and its dynamic shapes. The first call is exported.


def resnet18():
    import timm

    return timm.create_model("hf_hub:timm/resnet18.a1_in1k", pretrained=True), [{"x": images()}, {"x": images()}], None


def from_torchvision(name):
    import torchvision

    model = torchvision.models.get_model(name)
    for layer in model.modules():
        if isinstance(layer, nn.BatchNorm2d):
            nn.init.uniform_(layer.weight, 0.5, 1.5)
            nn.init.normal_(layer.bias, std=0.3)
            layer.momentum = None
        if isinstance(layer, nn.Linear):
            nn.init.normal_(layer.weight, std=layer.in_features**-0.5)
    # Statistics measured on data keep the signal alive to the last layer, as made-up ones would not.
    with torch.no_grad():
        model.train()(images(2))
    return model, [{"x": images()}, {"x": images()}], None


def minilm():
    from transformers import AutoModel, AutoTokenizer

    name = "sentence-transformers/all-MiniLM-L6-v2"
    tokenizer = AutoTokenizer.from_pretrained(name)

    def call(texts, **options):
        return dict(tokenizer(texts, padding=True, return_token_type_ids=False, return_tensors="pt", **options))

    essay = [" ".join(SENTENCES * 10)]
    calls = [call(SENTENCES[:2]), *(call(essay, truncation=True, max_length=n) for n in (16, 128)), call(SENTENCES)]
    sizes = {0: Dim("batch", max=64), 1: Dim("length", max=512)}
    return AutoModel.from_pretrained(name), calls, {"input_ids": sizes, "attention_mask": sizes}


def distilgpt2():
    from transformers import AutoModelForCausalLM, AutoTokenizer

    name = "distilbert/distilgpt2"
    tokenizer = AutoTokenizer.from_pretrained(name)
    calls = [{"input_ids": tokenizer(text, return_tensors="pt").input_ids} for text in SENTENCES]
    model = AutoModelForCausalLM.from_pretrained(name, use_cache=False)
    return model, calls, {"input_ids": {1: Dim("length", max=1023)}}


def whisper():
    from transformers import WhisperModel

    return WhisperModel.from_pretrained("openai/whisper-tiny", use_cache=False)


def whisper_encoder():
    return whisper().encoder, [{"input_features": torch.randn(1, 80, 3000) / 2}], None


def whisper_decoder():
    model = whisper()
    heard = model.encoder(torch.randn(1, 80, 3000) / 2).last_hidden_state.detach()
    tokens = torch.tensor([[50258, 50259, 50359, 50363, 2425, 1002, 13]])
    calls = [{"input_ids": tokens[:, :n].clone(), "encoder_hidden_states": heard} for n in (4, 7)]
    return model.decoder, calls, {"input_ids": {1: Dim("length", max=447)}, "encoder_hidden_states": None}


def dinov2():
    from transformers import AutoModel

    return AutoModel.from_pretrained("facebook/dinov2-small"), [{"pixel_values": images()}], None


RECIPES = {
    "resnet18": resnet18,
    "mobilenet_v2": lambda: from_torchvision("mobilenet_v2"),
    "mobilenet_v3_large": lambda: from_torchvision("mobilenet_v3_large"),
    "vit_b_32": lambda: from_torchvision("vit_b_32"),
    "all-MiniLM-L6-v2": minilm,
    "distilgpt2": distilgpt2,
    "whisper-tiny-encoder": whisper_encoder,
    "whisper-tiny-decoder": whisper_decoder,
    "dinov2-small": dinov2,
}


def main():
    name, form, folder = sys.argv[1], sys.argv[2], Path(sys.argv[3])
    warnings.simplefilter("ignore")
    torch.manual_seed(0)
    model, calls, dynamic_shapes = RECIPES[name]()
    program = torch.export.export(model.eval(), (), calls[0], dynamic_shapes=dynamic_shapes)
    if form == "onnx":
        torch.onnx.export(program, f=folder / "model.onnx", opset_version=20, external_data=False, verbose=False)
        return

    torch.export.save(program, folder / "default.pt2")
    torch.export.save(program.run_decompositions(), folder / "decomposed.pt2")
    tensors = {}
    with torch.no_grad():
        for index, call in enumerate(calls):
            tensors |= {f"{index}.input.{key}": value for key, value in call.items()}
            tensors |= {f"{index}.output.{at}": value for at, value in enumerate(tree_leaves(model(**call)))}
    save_file({key: value.contiguous().clone() for key, value in tensors.items()}, folder / "cases.safetensors")


if __name__ == "__main__":
    main()
