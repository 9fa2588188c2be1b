"""Rows, depth and columns of the matmuls that are timed."""

GPT_ROWS = 64 * 256
MINILM_ROWS = 8 * 128
VIT_ROWS = 16 * 197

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
    "llama_up": (1024, 4096, 14336),
    "llama_down": (1000, 8192, 2048),
    "qwen_heads": (700, 896, 1152),
    "gpt2_scores": (1024, 768, 50257),
    "vit_up": (VIT_ROWS, 768, 3072),
    "resnet_1x1": (32 * 28 * 28, 512, 128),
    "odd": (4097, 4095, 4099),
    "odd_small": (1001, 1003, 997),
    "odd_wide": (333, 2049, 5003),
}
