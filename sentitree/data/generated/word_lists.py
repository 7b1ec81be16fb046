"""The lists of words and phrases that lie in this folder."""

import re
from functools import cache
from pathlib import Path

import yaml


@cache
def choices(*files: str) -> dict[str, list[str]]:
    """Each entry of the files, with its choices. A choice may begin or end with a space, but one
    after a `|` at the end of a line is only layout."""
    texts = (Path(__file__).with_name(f"{file}.yaml").read_text("utf-8") for file in files)
    entries = yaml.safe_load(re.sub(r"\|\n +", "|", "".join(texts)))
    return {name: text.split("|") for name, text in entries.items()}
