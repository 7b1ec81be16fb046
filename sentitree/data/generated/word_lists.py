"""The lists of words and phrases that lie in this folder."""

from functools import cache
from pathlib import Path

import yaml


@cache
def choices(file: str) -> dict[str, list[str]]:
    """Each entry of the file, with its choices."""
    entries = yaml.safe_load(Path(__file__).with_name(f"{file}.yaml").read_bytes())
    return {name: [choice.strip() for choice in text.split("|")] for name, text in entries.items()}
