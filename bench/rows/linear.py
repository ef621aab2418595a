from row import given, layer

ROWS = [
    layer(f"Linear {rows} x {inputs} to {outputs}", "nn.Linear", inputs, outputs)(given(rows, inputs))
    for rows, inputs, outputs in [(1, 16, 8), (1, 768, 3072), (2, 250, 333), (3, 512, 512), (128, 384, 1536)]
]
