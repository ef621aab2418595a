"""Records torchaudio's results for the calls in cases.json, into the file given."""

import json
import sys
from pathlib import Path

import torch
import torchaudio
from safetensors.torch import save_file

torch.manual_seed(0)
recorded = {"waveform": torch.rand(2, 1, 700) * 2 - 1}

for name, (callee, args, named) in json.loads((Path(__file__).parent / "cases.json").read_text()).items():
    if "window_fn" in named:
        named["window_fn"] = getattr(torch, named["window_fn"])
    if callee == "resample":
        # In float32, torchaudio's own filter is further from the exact one than the tests' tolerance.
        result = torchaudio.functional.resample(recorded["waveform"].double(), *args, **named).float()
    elif callee == "melscale_fbanks":
        result = torchaudio.functional.melscale_fbanks(*args, **named)
    else:
        module = getattr(torchaudio.transforms, callee)(*args, **named)
        spectra = torchaudio.transforms.Spectrogram()(recorded["waveform"])
        result = module(spectra if callee == "MelScale" else recorded["waveform"])
        for key, tensor in module.state_dict().items():
            recorded[f"{name}/{key}"] = torch.tensor(tensor.shape)
    recorded[name] = (torch.view_as_real(result) if result.is_complex() else result).contiguous().clone()

save_file(recorded, sys.argv[1])
