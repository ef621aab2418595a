"""Trains the pronouncer on the CMU Pronouncing Dictionary and writes pronounce.pt beside this file.

Run `npm ci` first: the dictionary comes from the npm package `cmu-pronouncing-dictionary`.
"""

import argparse
import json
import random
import re
import subprocess
import zlib
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

HERE = Path(__file__).parent
LETTERS = "_abcdefghijklmnopqrstuvwxyz'"  # Id 0 is padding.
BOUNDARY = 0  # The phoneme id that starts and ends a word.
IGNORED = -100
MAX_PHONEMES = 32
BATCH_SIZE = 192

Entry = tuple[str, list[str]]


class Pronouncer(nn.Module):
    """Reads letters in both directions, then writes phonemes while attending to the letters."""

    def __init__(self, phoneme_count: int) -> None:
        super().__init__()
        self.letter_embedding = nn.Embedding(len(LETTERS), 48, padding_idx=0)
        self.encoder = nn.GRU(48, 96, num_layers=2, batch_first=True, bidirectional=True, dropout=0.15)
        self.bridge = nn.Linear(192, 144)
        self.phoneme_embedding = nn.Embedding(phoneme_count, 48)
        self.decoder = nn.LSTMCell(48, 144)
        self.query = nn.Linear(144, 192, bias=False)
        self.head = nn.Sequential(nn.Linear(336, 128), nn.GELU(), nn.Dropout(0.1), nn.Linear(128, phoneme_count))

    def encode(self, letters: Tensor) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        """Gives each letter's encoding and the decoder's first state."""
        lengths = letters.ne(0).sum(1)
        packed = pack_padded_sequence(self.letter_embedding(letters), lengths, batch_first=True, enforce_sorted=False)
        encoded, final = self.encoder(packed)
        memory, _ = pad_packed_sequence(encoded, batch_first=True)
        hidden = self.bridge(torch.cat([final[-2], final[-1]], 1)).tanh()
        return memory, (hidden, torch.zeros_like(hidden))

    def score(self, hidden: Tensor, memory: Tensor, letters: Tensor) -> Tensor:
        """Turns decoder states [batch, steps, width] into phoneme logits."""
        scores = self.query(hidden) @ memory.transpose(1, 2)
        attention = scores.masked_fill(letters.eq(0).unsqueeze(1), -torch.inf).softmax(-1)
        return self.head(torch.cat([hidden, attention @ memory], -1))

    def forward(self, letters: Tensor, previous: Tensor) -> Tensor:
        """Gives the logits of every phoneme, knowing the true ones before it."""
        memory, state = self.encode(letters)
        hidden = []
        for embedded in self.phoneme_embedding(previous).unbind(1):
            state = self.decoder(embedded, state)
            hidden.append(state[0])
        return self.score(torch.stack(hidden, 1), memory, letters)

    @torch.no_grad()
    def pronounce(self, letters: Tensor) -> list[list[int]]:
        """Decodes greedily."""
        memory, state = self.encode(letters)
        steps = [torch.full((len(letters),), BOUNDARY)]
        for _ in range(MAX_PHONEMES):
            state = self.decoder(self.phoneme_embedding(steps[-1]), state)
            steps.append(self.score(state[0].unsqueeze(1), memory, letters).squeeze(1).argmax(-1))
        rows = torch.stack(steps[1:], 1).tolist()
        return [row[: [*row, BOUNDARY].index(BOUNDARY)] for row in rows]


def read_dictionary() -> list[Entry]:
    """Each plain word with its first pronunciation."""
    program = "import('cmu-pronouncing-dictionary').then((m) => console.log(JSON.stringify(m.dictionary)))"
    text = subprocess.run(["node", "-e", program], cwd=HERE, check=True, capture_output=True).stdout
    return [
        (word, sounds.split("#")[0].split())
        for word, sounds in json.loads(text).items()
        if re.fullmatch("[a-z']+", word)
    ]


def is_held_out(word: str) -> bool:
    """One word in twenty, chosen by its spelling so that every run holds out the same ones."""
    return zlib.crc32(word.encode()) % 20 == 0


def letter_ids(entries: list[Entry]) -> Tensor:
    rows = [torch.tensor([LETTERS.index(letter) for letter in word]) for word, _ in entries]
    return pad_sequence(rows, batch_first=True)


def shuffled_batches(entries: list[Entry]) -> list[list[Entry]]:
    """Batches of words of similar length, which waste little on padding."""
    ordered = sorted(entries, key=lambda entry: len(entry[1]) + 3 * random.random())
    batches = [ordered[start : start + BATCH_SIZE] for start in range(0, len(ordered), BATCH_SIZE)]
    random.shuffle(batches)
    return batches


def train(model: Pronouncer, entries: list[Entry], phonemes: list[str], epochs: int) -> None:
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.05)
    steps = epochs * len(shuffled_batches(entries))
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 5e-3, total_steps=steps, pct_start=0.1)
    model.train()
    for epoch in range(epochs):
        for batch in shuffled_batches(entries):
            rows = [torch.tensor([BOUNDARY, *map(phonemes.index, sounds), BOUNDARY]) for _, sounds in batch]
            targets = pad_sequence(rows, batch_first=True, padding_value=IGNORED)
            logits = model(letter_ids(batch), targets[:, :-1].clamp(min=0))
            loss = functional.cross_entropy(logits.transpose(1, 2), targets[:, 1:], label_smoothing=0.05)
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
        print(f"epoch {epoch + 1}: loss {loss.item():.3f}", flush=True)
    model.eval()


def report_accuracy(model: Pronouncer, entries: list[Entry], phonemes: list[str]) -> None:
    guesses = [" ".join(phonemes[i] for i in row) for row in model.pronounce(letter_ids(entries))]
    answers = [" ".join(sounds) for _, sounds in entries]
    for label, ignored in [("with stress", "^$"), ("without stress", r"\d")]:
        right = sum(re.sub(ignored, "", a) == re.sub(ignored, "", b) for a, b in zip(guesses, answers, strict=True))
        print(f"{label}: {right} of {len(entries)} held-out words exactly right ({right / len(entries):.1%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=20)
    epochs = parser.parse_args().epochs
    random.seed(0)
    torch.manual_seed(0)

    entries = read_dictionary()
    phonemes = ["", *sorted({sound for _, sounds in entries for sound in sounds})]
    model = Pronouncer(len(phonemes))
    train(model, [entry for entry in entries if not is_held_out(entry[0])], phonemes, epochs)
    torch.save({"model": model.state_dict(), "letters": LETTERS, "phonemes": phonemes}, HERE / "pronounce.pt")
    report_accuracy(model, [entry for entry in entries if is_held_out(entry[0])], phonemes)


if __name__ == "__main__":
    main()
