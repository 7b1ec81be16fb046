"""Hugging Face encoders, and the static word vectors that can be drawn from one."""

import hashlib
import json
import logging
import re
from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import Any

import torch
from safetensors.torch import load, save
from torch import Tensor
from tqdm import tqdm

from sentitree.errors import SentitreeError
from sentitree.system import caching
from sentitree.system.privacy import quiet_hub
from sentitree.text.vectors import GLOVE_SCALE, WordVectors
from sentitree.text.vocabulary import as_written

log = logging.getLogger(__name__)

_CACHE_VERSION = 2
_WORDS_PER_PASS = 256
# Settings by which a config can have transformers fetch native code from the hub and run it, and
# the kinds of model that fetch it whatever their settings.
_NAMES_CODE = re.compile("^_|implementation|kernel(?!_size)|auto_map|quantization")
FETCH_THEIR_KERNELS = {"mra", "rwkv", "sam3_video", "yoso"}


def import_transformers() -> ModuleType:
    try:
        import transformers
    except ImportError as error:
        raise SentitreeError(
            "this model needs the `encoders` extra; to add it, pip install --upgrade transformers"
        ) from error
    return transformers


def encoder_config(settings: Mapping[str, Any]) -> Any:
    """Without whatever would load code."""
    if (kind := settings.get("model_type")) in FETCH_THEIR_KERNELS:
        raise SentitreeError(f"an encoder of the kind {kind} runs code from the hub")
    harmless = {key: value for key, value in settings.items() if not _NAMES_CODE.search(key)}
    return import_transformers().AutoConfig.for_model(**harmless)


def load_encoder(name: str) -> tuple[Any, Any]:
    """A model and its tokeniser, from the hub or a folder. Weights must be safetensors."""
    transformers = import_transformers()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        with quiet_hub():
            settings = transformers.AutoConfig.from_pretrained(
                name, trust_remote_code=False
            ).to_dict()
            model = transformers.AutoModel.from_pretrained(
                name,
                config=encoder_config(settings),
                use_safetensors=True,
                dtype=torch.float32,
                trust_remote_code=False,
                use_kernels=False,
            )
            tokeniser = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise SentitreeError(f"cannot load the encoder {name}: {error}") from error
    config = model.config
    if config.is_encoder_decoder or getattr(config, "max_position_embeddings", 0) < 1:
        raise SentitreeError(f"{name} is of the kind {config.model_type}, not a BERT-like encoder")
    return model, tokeniser


def encoder_vectors(name: str, words: Sequence[str], dim: int | None) -> WordVectors:
    """Vectors for the encoder's own whole words and for `words`, each encoded alone, once."""
    digest = hashlib.sha256(name.encode()).hexdigest()[:16]
    entry = f"vectors-{_CACHE_VERSION}-{digest}"
    with caching.locked(entry):
        own: list[str] = []
        known: list[str] = []
        values = torch.empty(0)
        if files := caching.read(entry):
            (own, known), values = json.loads(files["words"]), load(files["values"])["values"]
        if not own or set(words) - set(known):
            model, tokeniser = load_encoder(name)
            own = own or _whole_words(tokeniser)
            missing = sorted({*own, *words} - set(known), key=lambda word: (len(word), word))
            log.info("Deriving %s word vectors from %s, once", f"{len(missing):,}", name)
            known += missing
            values = torch.cat([values, _encode_alone(model, tokeniser, missing)]).half()
            listed = json.dumps([own, known]).encode()
            caching.write(entry, {"words": listed, "values": save({"values": values})})

    # What else the cache holds must not matter, or one run would change the next.
    wanted = list(dict.fromkeys([*own, *words]))
    row = {word: index for index, word in enumerate(known)}
    chosen = values[[row[word] for word in wanted]].float()
    vectors = WordVectors(wanted, chosen).centred(slice(len(own))).reduced(dim, slice(len(own)))
    scale = GLOVE_SCALE / vectors.values[: len(own)].square().mean().sqrt()
    return WordVectors(wanted, vectors.values * scale)


def _whole_words(tokeniser: Any) -> list[str]:
    pieces = (tokeniser.convert_tokens_to_string([piece]) for piece in tokeniser.get_vocab())
    return sorted({piece.strip() for piece in pieces if re.fullmatch(r" ?[a-z]+", piece)})


@torch.no_grad()
def _encode_alone(model: Any, tokeniser: Any, words: list[str]) -> Tensor:
    """`[words, hidden]`: the mean of the last layer, at unit length."""
    pieces = tokeniser([as_written(word) for word in words], truncation=True, max_length=32)
    by_length: dict[int, list[int]] = {}
    for index, ids in enumerate(pieces["input_ids"]):
        by_length.setdefault(len(ids), []).append(index)
    # Words of equal length go together, so that no pass is padded.
    passes = [
        group[start : start + _WORDS_PER_PASS]
        for group in by_length.values()
        for start in range(0, len(group), _WORDS_PER_PASS)
    ]
    values = torch.empty(len(words), model.config.hidden_size)
    for indices in tqdm(passes, desc="vectors", disable=None, leave=False):
        ids = torch.tensor([pieces["input_ids"][index] for index in indices])
        values[indices] = model(input_ids=ids).last_hidden_state.mean(1).float()
    return torch.nn.functional.normalize(values)
