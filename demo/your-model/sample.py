"""Writes sample.pt2, the program that the demo offers to a visitor who has none. Its weights are random."""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.export import Dim


class Classifier(nn.Module):
    """Convolutions cut an image into patches, and a Transformer layer reads them."""

    def __init__(self) -> None:
        super().__init__()
        self.patches = nn.Sequential(
            nn.Conv2d(3, 16, 3, stride=2, padding=1),
            nn.BatchNorm2d(16),
            nn.ReLU(),
            nn.MaxPool2d(2),
            nn.Conv2d(16, 32, 3, stride=2, padding=1),
            nn.Hardswish(),
        )
        self.encoder = nn.TransformerEncoderLayer(32, 2, 64, activation="gelu", batch_first=True)
        self.head = nn.Linear(32, 10)

    def forward(self, images: Tensor) -> Tensor:
        tokens = self.patches(images).flatten(2).transpose(1, 2)
        return self.head(self.encoder(tokens).mean(1)).softmax(-1)


torch.manual_seed(0)
sizes = {"images": {0: Dim("batch", min=1, max=64)}}
program = torch.export.export(Classifier().eval(), (torch.zeros(2, 3, 96, 96),), dynamic_shapes=sizes)

# Neither is needed to run it, and the traces hold this machine's paths.
program.example_inputs = None
for node in program.graph.nodes:
    node.meta.pop("stack_trace", None)
torch.export.save(program, Path(__file__).with_suffix(".pt2"))
