"""Transformers with random weights, which need no download."""

import string

import torch
import transformers
from tokenizers.pre_tokenizers import ByteLevel

WINDOW = 42
SHAPE = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 8}


def tiny_bert():
    letters = string.ascii_lowercase
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", *letters]
    pieces += [f"##{letter}" for letter in letters]
    vocab = {piece: index for index, piece in enumerate(pieces)}
    config = transformers.BertConfig(vocab_size=len(vocab), max_position_embeddings=WINDOW, **SHAPE)
    return transformers.BertTokenizer(vocab=vocab), transformers.BertModel(config)


def tiny_roberta():
    merges = [("Ġ", letter) for letter in string.ascii_lowercase]
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet())]
    vocab = {piece: index for index, piece in enumerate(pieces + list(map("".join, merges)))}
    config = transformers.RobertaConfig(
        vocab_size=len(vocab), max_position_embeddings=WINDOW + 2, **SHAPE
    )
    tokenizer = transformers.RobertaTokenizer(vocab=vocab, merges=merges)
    return tokenizer, transformers.RobertaModel(config)


def tiny_xlnet():
    """Its unigram tokenizer, like XLM-R's, has the control tokens among its word pieces."""
    controls = ["<unk>", "<s>", "</s>", "<cls>", "<sep>", "<pad>", "<mask>", "<eod>", "<eop>"]
    vocab = [(piece, 0.0) for piece in controls]
    vocab += [(piece, -5.0) for piece in "▁</>" + string.ascii_lowercase]
    shape = {"d_model": 8, "n_layer": 2, "n_head": 2, "d_inner": 8}
    config = transformers.XLNetConfig(vocab_size=len(vocab), **shape)
    return transformers.XLNetTokenizer(vocab=vocab), transformers.XLNetModel(config)


def saved(make, folder):
    torch.manual_seed(0)
    for part in make():
        part.save_pretrained(folder)
    return str(folder)
