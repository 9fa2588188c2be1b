"""Small tokenisers with the rules of each family of models, trained by Hugging Face's library."""

import json
from functools import cache

from gpt_reference import END, story
from tokenizers import AddedToken, Regex, Tokenizer, decoders, models, normalizers, processors
from tokenizers import pre_tokenizers as split
from tokenizers.trainers import BpeTrainer

MIXED = (
    "Hello, world! It's 3.14; they'RE sure we'll've  done   it.\n\n\tIndented \n \n"
    "naïve café, nai\u0308ve; Straße ½ ² Ⅷ ٣٤ १२ Ελληνικά русский עברית العربية हिन्दी ไทย\n"
    "日本語のテキスト、中文。한국어 🐟🐠 👩\u200d👩\u200d👧 🇳🇴 "
    "\u00a0\u2003x\u3000y\u200b\ufeff\x0b\x0c\x1c\x85z\u2028"
    f"a{END}b {END} {END}{END}<|endoftext| '' 's 'S' '' x's' ends in spaces   "
)
MARKUP = (
    "<s>word<s> word </s>\r\n\r\n1234567 camelCaseHTTPServer/\n x\u180e\u180e y ▁▁own ﬁ"
    "\u1112\u1161 a  <left> b <right>  c <idea>d<|turn|>e\0f"
)
SPECIAL = [END, "<unk>", "<s>", "</s>", "<|turn|>", "<|over|>"]


def words(numbers):
    pattern = (
        r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|" + numbers + "|"
        r" ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
    )
    return [split.Split(Regex(pattern), "isolated"), split.ByteLevel(False, use_regex=False)]


def byte_level(steps, normalizer=None, **model):
    tokenizer = Tokenizer(models.BPE(**model))
    tokenizer.pre_tokenizer = split.Sequence(steps)
    tokenizer.normalizer = normalizer
    tokenizer.decoder = decoders.ByteLevel()
    return tokenizer


def sentencepiece(normalizer=None, pre_tokenizer=None, byte_fallback=True):
    tokenizer = Tokenizer(models.BPE(unk_token="<unk>", fuse_unk=True, byte_fallback=byte_fallback))
    tokenizer.normalizer = normalizer
    tokenizer.pre_tokenizer = pre_tokenizer
    spaces = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]
    tokenizer.decoder = decoders.Sequence([*spaces, decoders.Strip(" ", 1, 0)])
    return tokenizer


KINDS = {
    "smollm": lambda: byte_level([split.Digits(True), split.ByteLevel(False)]),
    "llama3": lambda: byte_level(words(r"\p{N}{1,3}"), ignore_merges=True),
    "qwen": lambda: byte_level(words(r"\p{N}"), normalizers.NFC()),
    "prefix-space": lambda: byte_level(
        [split.Digits(False), split.ByteLevel(True)], normalizers.NFKD()
    ),
    "llama2": lambda: sentencepiece(
        normalizers.Sequence([normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")])
    ),
    "mistral": lambda: sentencepiece(None, split.Metaspace(prepend_scheme="first", split=False)),
    "unknowns": lambda: sentencepiece(normalizers.NFKC(), split.Metaspace(), byte_fallback=False),
}


@cache
def tokenizer_json(kind):
    tokenizer = KINDS[kind]()
    has_bytes = isinstance(tokenizer.decoder, decoders.ByteLevel)
    alphabet = split.ByteLevel.alphabet() if has_bytes else []
    trainer = BpeTrainer(
        vocab_size=700, special_tokens=SPECIAL, initial_alphabet=alphabet, show_progress=False
    )
    # Word by word, as SentencePiece learns, but for one kind, whose tokens then span words.
    text = story(20) + MIXED + MARKUP
    tokenizer.train_from_iterator([text] if kind == "mistral" else text.split(" "), trainer)
    root = json.loads(tokenizer.to_str())
    unmerged = ["Ġnewcomer"] if has_bytes else [f"<0x{byte:02X}>" for byte in range(256)]
    for piece in unmerged:
        root["model"]["vocab"][piece] = len(root["model"]["vocab"])

    tokenizer = Tokenizer.from_str(json.dumps(root))
    tokenizer.add_tokens(["<idea>", AddedToken("<left>", lstrip=True, normalized=False)])
    tokenizer.add_tokens([AddedToken("<right>", rstrip=True, normalized=False)])
    if kind in ("llama3", "llama2", "mistral"):
        opening = [("<s>", tokenizer.token_to_id("<s>"))]
        tokenizer.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=opening)
    return tokenizer.to_str()
