"""Products, attention and embeddings at the sizes and with the options that op_db and module_db leave out."""

import itertools
import random
from collections.abc import Iterator

import torch
from case import Call, Layer, call, layer
from torch import nn

SDPA = "nn.functional.scaled_dot_product_attention"


def products() -> Iterator[Call]:
    for rows, depth, columns in itertools.product([1, 3, 4, 9], [1, 5, 8, 37], [1, 3, 8, 21]):
        left, right = torch.randn(rows, depth), torch.randn(depth, columns)
        yield call("torch.matmul", left, right)
        yield call("torch.matmul", left.expand(2, 1, -1, -1), torch.randn(3, columns, depth).mT)

    sizes = dict(zip("abcdE", [2, 3, 4, 5, 1], strict=True))
    for _ in range(80):
        terms = ["".join(random.choices(list(sizes), k=random.randint(0, 4))) for _ in range(random.randint(1, 4))]
        letters = sorted(set("".join(terms)))
        output = "".join(random.sample(letters, random.randint(0, len(letters))))
        dots = random.choice(["", "..."])
        batches = [random.choice([(), (2,), (3, 1)]) if dots else () for _ in terms]
        operands = [torch.rand([*batch, *map(sizes.get, term)]) for batch, term in zip(batches, terms, strict=True)]
        equation = ",".join(dots + term for term in terms) + random.choice(["", f"->{output}{dots}", f"->{output}"])
        yield call("torch.einsum", equation, *operands)


def scaled_dot_products() -> Iterator[Call]:
    for queries, keys, features in itertools.product([1, 3, 6, 17], [1, 7, 17, 40], [1, 5, 16]):
        query, key = torch.randn(2, 4, queries, features), torch.randn(2, 4, keys, features)
        value = torch.randn(2, 4, keys, random.choice([1, features, 19]))
        yield call(SDPA, query, key, value, scale=random.choice([None, 0.0, -0.5]))
        yield call(SDPA, query, key, value, is_causal=True)
        yield call(SDPA, query, key, value, torch.rand(2, 1, queries, keys) < 0.5)
        yield call(SDPA, query, key[0], value[:, :1], torch.randn(queries, random.choice([1, keys])))
        yield call(SDPA, query, key[:, :2], value[:, :2], enable_gqa=True)


def multi_head() -> Iterator[Call | Layer]:
    batch, heads, queries, keys, size = 2, 3, 5, 7, 12
    for _ in range(60):
        options = {name: random.random() < 0.5 for name in ["bias", "add_bias_kv", "add_zero_attn", "batch_first"]}
        options |= random.choice([{}, {"kdim": 4, "vdim": 6}])
        lead = random.choice([(batch,), ()])
        inputs = [
            torch.randn((*lead, length, width) if options["batch_first"] else (length, *lead, width))
            for length, width in [(queries, size), (keys, options.get("kdim", size)), (keys, options.get("vdim", size))]
        ]
        # PyTorch gives NaN for a query that sees no key, so the first is never blocked.
        blocked = torch.rand(heads * (batch if lead else 1), queries, keys).mul(torch.arange(keys)) > 1.5
        padded = torch.rand(*lead, keys).mul(torch.arange(keys)) > 1.5
        yield layer("MultiheadAttention", size, heads, **options).forward(
            *inputs,
            attn_mask=random.choice([None, blocked, blocked[0], torch.randn(queries, keys)]),
            key_padding_mask=random.choice([None, padded]),
            need_weights=random.random() < 0.5,
            average_attn_weights=random.random() < 0.5,
        )

    x = torch.randn(queries, batch, size)
    static = {name: torch.randn(batch * heads, keys, size // heads) for name in ["static_k", "static_v"]}
    weights = [
        torch.randn(3 * size, size) / 4,
        torch.randn(3 * size),
        None,
        None,
        True,
        0.0,
        torch.randn(5, size),
        None,
    ]
    yield call("nn.functional.multi_head_attention_forward", x, x, x, size, heads, *weights, **static)
    yield call("nn.functional.multi_head_attention_forward", x, x, x, size, heads, *weights, is_causal=True)


def transformers() -> Iterator[Layer]:
    source, target = torch.randn(2, 6, 8), torch.randn(2, 5, 8)
    causal = nn.Transformer.generate_square_subsequent_mask(5)
    padded = torch.tensor([[False] * 6, [False] * 4 + [True] * 2])
    for norm_first, activation in itertools.product([False, True], ["relu", "gelu", nn.PReLU()]):
        options = {"activation": activation, "batch_first": True, "norm_first": norm_first}
        encoder_layer = nn.TransformerEncoderLayer(8, 2, 12, **options)
        decoder_layer = nn.TransformerDecoderLayer(8, 2, 12, **options)
        yield layer("TransformerEncoder", encoder_layer, 2, nn.LayerNorm(8)).forward(source, torch.randn(6, 6), padded)
        if isinstance(activation, str):
            yield layer("TransformerDecoder", decoder_layer, 2).forward(target, source, causal)
            yield layer("Transformer", 8, 2, 2, 1, 12, **options).forward(
                source, target, tgt_mask=causal, src_key_padding_mask=padded, memory_key_padding_mask=padded
            )


def tables() -> Iterator[Layer]:
    ids, offsets = torch.tensor([1, 4, 4, 0, 2, 1]), torch.tensor([0, 2, 2, 6])
    for mode, padding, has_last in itertools.product(["sum", "mean", "max"], [None, -1], [False, True]):
        bag = layer("EmbeddingBag", 5, 7, mode=mode, padding_idx=padding, include_last_offset=has_last)
        yield bag.forward(ids, offsets)
        yield bag.forward(ids.view(2, 3), per_sample_weights=torch.randn(2, 3))
    yield layer("EmbeddingBag", 5, 7, max_norm=1.5, norm_type=1.0).forward(ids, offsets)
    yield layer("Flatten", 0, 1).forward(torch.randn(2, 3, 4))
    yield layer("Unflatten", 1, (2, -1)).forward(torch.randn(2, 6))


def cases() -> Iterator[Call | Layer]:
    for family in [products, scaled_dot_products, multi_head, transformers, tables]:
        yield from family()
