"""Writes ONNX for the encoder in g2p-en.pt2, whose authors publish none.

Usage: g2p_encoder.py PT2 ONNX
"""

import sys
import warnings

import torch
from torch import Tensor, nn


class Encoder(nn.Module):
    def __init__(self, state: dict[str, Tensor]) -> None:
        super().__init__()
        letters, width = state["emb.weight"].shape
        self.emb, self.rnn = nn.Embedding(letters, width), nn.GRU(width, width, batch_first=True)
        self.load_state_dict(state)

    def forward(self, ids: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        return self.rnn(self.emb(ids), state)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    encoder = Encoder(torch.export.load(sys.argv[1]).state_dict).eval()
    inputs = (torch.zeros(12, 21, dtype=torch.int64), torch.zeros(1, 12, 256))
    torch.onnx.export(encoder, inputs, sys.argv[2], opset_version=20, dynamo=False)
