"""The two stored formats, checkpoints and exported folders. They share one manifest."""

import json
import os
import pickle
import shutil
import tempfile
from collections.abc import Mapping
from copy import copy
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor

from sentitree.errors import SentitreeError
from sentitree.models.aspects import AspectNetwork
from sentitree.models.description import describe, rebuild
from sentitree.models.network import Network
from sentitree.models.parser import SpanParser
from sentitree.system.files import replacing
from sentitree.system.places import BEST, run_folder
from sentitree.text.vocabulary import Vocabulary

FORMAT_VERSION = 3
KEY = "sentitree"  # the manifest's place in a checkpoint
BUNDLED = Path(__file__).parent.parent / "bundled"

_SHARES_LEAVES, _OF_LEAVES = "shares_leaves", ("assets", "vocabulary")
_SIZES_IT = "vocabulary", "labels", "assets", "marks_opinions"
_SCALE, _LARGE_TABLE = ":scale", 1_000_000
# Each with the value that a manifest means if its version lacks the key.
_HOW_IT_READS: dict[str, Any] = {
    "tokenisation": "penn",
    "reads_markup": False,
    "shape": "parsed",
    "parser": None,
    "combination": "mean",
    "seen": {},
    "temperature": 1.0,
    "marks_opinions": False,
}


def named(model: str | os.PathLike[str]) -> Path:
    """Where `bundled`, a run of this folder's store or any path lies."""
    if model == "bundled":
        return BUNDLED
    path, best = Path(model).expanduser(), run_folder(str(model)) / BEST
    return best if not path.exists() and best.exists() else path


def manifest(network: Network) -> dict[str, Any]:
    """All that is needed to rebuild a network, but for its weights. Plain JSON values."""
    return {
        "format_version": FORMAT_VERSION,
        "network": describe(network),
        "labels": list(network.labels),
        **{name: getattr(network, name) for name in _HOW_IT_READS},
        "assets": network.leaves.assets,
        "vocabulary": network.vocabulary.as_dict(),
    }


def allocate(network: Network, saved: Mapping[str, Any]) -> None:
    """Give a network the vocabulary, labels and shapes of a manifest, whatever it had."""
    saved, current = _HOW_IT_READS | dict(saved), manifest(network) if network.is_built else {}
    for name in _HOW_IT_READS:
        setattr(network, name, copy(saved[name]))
    if any(current.get(key) != saved[key] for key in _SIZES_IT):
        vocabulary = Vocabulary.from_dict(saved["vocabulary"])
        network.allocate(vocabulary, saved["labels"], saved["assets"])


def read_checkpoint(path: str | Path) -> dict[str, Any]:
    path = Path(path).expanduser()
    if not path.is_file():
        raise SentitreeError(f"{path}: no such checkpoint")
    try:
        checkpoint = torch.load(path, map_location="cpu", weights_only=True, mmap=True)
    except pickle.UnpicklingError as error:
        raise SentitreeError(f"{path}: not a sentitree checkpoint (it holds objects)") from error
    except (RuntimeError, OSError, EOFError, ValueError) as error:
        raise SentitreeError(f"{path}: truncated, or not a checkpoint at all") from error
    _check_version(checkpoint.get(KEY) if isinstance(checkpoint, dict) else None, path)
    return dict(checkpoint)


def read_manifest(path: Path, part: str = "model") -> dict[str, Any]:
    """Of a checkpoint, or of `part` of an exported folder."""
    if not path.is_dir():
        return dict(read_checkpoint(path)[KEY])
    try:
        saved = json.loads((path / f"{part}.json").read_bytes())
    except (OSError, ValueError) as error:
        raise SentitreeError(f"{path}: not a whole exported model ({error})") from error
    _check_version(saved, path)
    if part != "model" and saved.get(_SHARES_LEAVES):
        saved |= {key: value for key, value in read_manifest(path).items() if key in _OF_LEAVES}
    return dict(saved)


def load_network(path: str | Path, part: str = "model") -> Network:
    """From a checkpoint, or from `part` of an exported folder. It is ready to evaluate."""
    path = Path(path).expanduser()
    if path.is_dir():
        saved = read_manifest(path, part)
        try:
            weights = _widened(load_file(path / f"{part}.safetensors"))
            if saved.get(_SHARES_LEAVES):
                weights = _of_leaves(_widened(load_file(path / "model.safetensors"))) | weights
        except (OSError, SafetensorError) as error:
            raise SentitreeError(f"{path}: not a whole exported model ({error})") from error
    else:
        checkpoint = read_checkpoint(path)
        saved = checkpoint[KEY]
        weights = {k.removeprefix("network."): v for k, v in checkpoint["state_dict"].items()}
    try:
        # Building draws random numbers, which must not move the caller's seeded stream.
        with torch.random.fork_rng(devices=[]):
            network: Network = rebuild(saved["network"])
            allocate(network, saved)
        network.load_state_dict(weights)
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        raise SentitreeError(f"{path}: the weights and manifest do not fit ({error})") from error
    if path.is_dir():
        network.parser = str(path.resolve())
    return network.eval()


def load_parser(path: str | Path | None = None) -> SpanParser:
    """From a checkpoint or an exported folder; by default the bundled one."""
    parser = load_network(path or BUNDLED, "parser")
    if not isinstance(parser, SpanParser):
        raise SentitreeError(f"{path}: not a parser")
    return parser


def load_aspects(path: str | Path | None = None) -> AspectNetwork:
    """Likewise."""
    network = load_network(path or BUNDLED, "aspects")
    if not isinstance(network, AspectNetwork):
        raise SentitreeError(f"{path}: not an aspect model")
    return network


def export(folder: Path, parts: Mapping[str, Network], bits: int = 32) -> None:
    """Write each network as JSON and safetensors. The folder appears whole or not at all."""
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise SentitreeError(f"{folder}: already exists; export to a new folder")
    folder.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(dir=folder.parent, prefix=f".{folder.name}."))
    try:
        for part, network in parts.items():
            weights, saved = network.state_dict(), manifest(network) | {"parser": None}
            if part != "model" and _share_leaves(network, parts["model"]):
                weights = {name: weights[name] for name in weights.keys() - _of_leaves(weights)}
                saved = {k: v for k, v in saved.items() if k not in _OF_LEAVES}
                saved[_SHARES_LEAVES] = True
            weights, text = _narrowed(weights, bits), json.dumps(saved, separators=(",", ":"))
            for suffix, content in (("safetensors", save(weights)), ("json", text.encode())):
                with replacing(scratch / "export" / f"{part}.{suffix}") as stream:
                    stream.write(content)
        (scratch / "export").replace(folder)
    finally:
        shutil.rmtree(scratch)


def _of_leaves(weights: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {name: weight for name, weight in weights.items() if name.startswith("leaves.")}


def _share_leaves(network: Network, model: Network) -> bool:
    """Leaves that know every word do not depend on their vocabulary."""
    ours, theirs = network.leaves, model.leaves
    if not (type(ours) is type(theirs) and ours.knows_every_word and ours.assets == theirs.assets):
        return False
    weights = zip(ours.state_dict().values(), theirs.state_dict().values(), strict=True)
    return all(a.equal(b) for a, b in weights)


def _narrowed(weights: Mapping[str, Tensor], bits: int) -> dict[str, Tensor]:
    """At 8 bits, a large table becomes integers with a scale for each row. The rest has 16."""
    stored = {}
    for name, weight in weights.items():
        is_large = weight.ndim == 2 and weight.numel() >= _LARGE_TABLE
        if bits == 8 and is_large and weight.is_floating_point():
            scale = stored[name + _SCALE] = weight.abs().amax(1, keepdim=True).clamp(1e-12) / 127
            weight = (weight / scale).round().to(torch.int8)
        stored[name] = weight.half() if bits < 32 and weight.is_floating_point() else weight
    return {name: weight.contiguous() for name, weight in stored.items()}


def _widened(stored: dict[str, Tensor]) -> dict[str, Tensor]:
    scales = {name.removesuffix(_SCALE): stored.pop(name) for name in [*stored] if _SCALE in name}
    return stored | {name: stored[name].float().mul_(scale) for name, scale in scales.items()}


def _check_version(saved: object, path: Path) -> None:
    if not (isinstance(saved, dict) and isinstance(saved.get("format_version"), int)):
        raise SentitreeError(f"{path}: not a sentitree model")
    if saved["format_version"] > FORMAT_VERSION:
        raise SentitreeError(
            f"{path}: has format version {saved['format_version']}, and this release reads up to "
            f"{FORMAT_VERSION}; upgrade sentitree"
        )
