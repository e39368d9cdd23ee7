"""Give the English encoder a Chinese vocabulary.

Each new word starts as a blend of the English words that a multilingual encoder finds nearest to it, so
what is learnt from English chat carries over (after WECHSEL, Minixhofer et al. 2022).
"""

import re

import torch
from tokenizers import AddedToken, Tokenizer, models, normalizers, pre_tokenizers
from transformers import AutoModel, AutoTokenizer

BRIDGE_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SPECIAL_TOKENS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
NEIGHBOURS = 8
TEMPERATURE = 0.02


def bilingual_vocabulary(base_model: str) -> tuple[Tokenizer, torch.Tensor, int]:
    """The tokenizer, its embeddings, and the id of the first new word."""
    base_ids = AutoTokenizer.from_pretrained(base_model).get_vocab()
    base = AutoModel.from_pretrained(base_model).embeddings.word_embeddings.weight.detach()
    kept = SPECIAL_TOKENS + [token for token in sorted(base_ids, key=base_ids.__getitem__) if _is_kept(token)]
    bridge_pieces = AutoTokenizer.from_pretrained(BRIDGE_MODEL).get_vocab()
    added = sorted({piece.lstrip("▁") for piece in bridge_pieces if _is_added(piece.lstrip("▁"))} - set(kept))
    english = [token for token in kept[:16000] if token.isascii() and token.isalnum()]

    meanings = _meanings(english + added)
    nearest = (meanings[len(english) :] @ meanings[: len(english)].T).topk(NEIGHBOURS)
    english_vectors = base[[base_ids[token] for token in english]]
    shares = (nearest.values / TEMPERATURE).softmax(-1)
    blends = (english_vectors[nearest.indices] * shares[..., None]).sum(1)
    blends *= 0.9 * english_vectors.norm(dim=-1).mean() / blends.norm(dim=-1, keepdim=True)

    tokenizer = Tokenizer(models.WordPiece({token: i for i, token in enumerate(kept)}, unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    # Added tokens are matched longest first, which segments Chinese into words.
    tokenizer.add_tokens([AddedToken(word, normalized=False) for word in added])
    return tokenizer, torch.cat([base[[base_ids[token] for token in kept]], blends]), len(kept)


def _is_kept(token: str) -> bool:
    if token.isascii():
        return not re.fullmatch(r"\[\w+]", token)
    return len(token) == 1 and not token.isalpha()


def _is_added(piece: str) -> bool:
    if re.fullmatch("[\U0001f300-\U0001faff✅❌❤⚠]", piece):
        return True
    if not re.fullmatch("[一-鿿]{1,4}", piece):
        return False
    is_simplified = len(piece.encode("gb2312", "ignore")) == 2 * len(piece)
    return is_simplified or (len(piece) == 1 and b"\xa4" <= piece.encode("big5", "ignore") < b"\xc7")


@torch.no_grad()
def _meanings(words: list[str]) -> torch.Tensor:
    tokenizer, model = AutoTokenizer.from_pretrained(BRIDGE_MODEL), AutoModel.from_pretrained(BRIDGE_MODEL)
    vectors = []
    for start in range(0, len(words), 512):
        batch = tokenizer(words[start : start + 512], padding=True, return_tensors="pt")
        with torch.autocast("cpu"):
            states = model(**batch).last_hidden_state.float()
        vectors.append((states * batch["attention_mask"][..., None]).sum(1))
    stacked = torch.nn.functional.normalize(torch.cat(vectors))
    return torch.nn.functional.normalize(stacked - stacked.mean(0))
