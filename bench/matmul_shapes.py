"""Rows, depth and columns of the matmuls that are timed."""

GPT_ROWS = 64 * 256
MINILM_ROWS = 8 * 128

SHAPES = {
    "square": (4096, 4096, 4096),
    "gpt_heads": (GPT_ROWS, 384, 1152),
    "gpt_merge": (GPT_ROWS, 384, 384),
    "gpt_up": (GPT_ROWS, 384, 1536),
    "gpt_down": (GPT_ROWS, 1536, 384),
    # The gradients of two weights, whose first operand is transposed.
    "gpt_merge_turned": (384, GPT_ROWS, 384),
    "gpt_up_turned": (384, GPT_ROWS, 1536),
    "minilm_heads": (MINILM_ROWS, 384, 384),
    "minilm_up": (MINILM_ROWS, 384, 1536),
    "minilm_down": (MINILM_ROWS, 1536, 384),
}
