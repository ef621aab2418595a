import torch
from case import call
from torch.nn.utils import rnn


def cases():
    for lengths in ([3], [4, 2, 2], [1, 5, 3, 2]):
        sequences = [torch.randn(length, 3) for length in lengths]
        packed = rnn.pack_sequence(sequences, enforce_sorted=False)
        for flag in (False, True):
            padded = rnn.pad_sequence(sequences, batch_first=flag)
            yield call("nn.utils.rnn.pack_sequence", sequences, enforce_sorted=flag)
            yield call("nn.utils.rnn.pad_sequence", sequences, flag, -1.5)
            yield call("nn.utils.rnn.pack_padded_sequence", padded, lengths, flag, enforce_sorted=False)
            yield call("nn.utils.rnn.pad_packed_sequence", packed, flag, total_length=4)
