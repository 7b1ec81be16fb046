"""What must be known of a training command before its config can be parsed."""

import re
from collections.abc import Sequence
from typing import Any

import yaml

from sentitree.cli.main import Arguments
from sentitree.errors import SentitreeError
from sentitree.experiments.configs import SHIPPED, find_config, flatten
from sentitree.readers.decoding import read_text

_CLASS = re.compile(r"(?:\w+\.)+[A-Z]\w*")


class Request:
    """A checkpoint supplies most of a config, so the parser cannot be the one to find it.

    Attributes:
        configs: Each `--config`, in order.
        typed: The names of the other flags, such as `model.cell.dim`.
        written: The keys and values in the user's own configs.
        said: The classes that any of these name, and `MODULE.*` for each `--trust`.
    """

    def __init__(self, command: str, arguments: Sequence[str]) -> None:
        parser = Arguments(prog=f"sentitree {command}", add_help=False)
        parser.add_argument("-c", "--config", action="append", default=[], type=find_config)
        parser.add_argument("--ckpt_path")
        parser.add_argument("--data")
        parser.add_argument("--data.path", "--data.init_args.path", dest="data_path")
        parser.add_trust()
        known, flags = parser.parse_known_args(arguments)

        self.configs = known.config
        texts = {path: read_text(path) for path in self.configs if path.parent != SHIPPED}
        self.said = {f"{module}.*" for module in known.trust}
        self.said.update(_CLASS.findall(" ".join([*arguments, *texts.values()])))
        self.typed = {_key(flag) for flag in flags if flag.startswith("--")}
        self.written: dict[str, Any] = {}
        for path, text in texts.items():
            try:
                self.written |= {_key(k): v for k, v in flatten(yaml.safe_load(text) or {}).items()}
            except yaml.YAMLError as error:
                raise SentitreeError(f"{path}: {error}") from error
        self.checkpoint: str | None = known.ckpt_path or self.written.get("ckpt_path")
        self.data_path: str | list[str] | None = known.data_path or self.written.get("data.path")
        shipped = (yaml.safe_load(read_text(path)) for path in self.configs if path not in texts)
        in_configs = any("data" in config for config in (self.written, *shipped))
        self.names_data = bool(known.data or self.data_path or in_configs)
        self.wants_help = not {"-h", "--help"}.isdisjoint(flags)

    @property
    def name(self) -> str:
        return "+".join(path.stem for path in self.configs) or "run"


def _key(flag: str) -> str:
    return flag.lstrip("-").partition("=")[0].replace(".init_args", "").removesuffix("+")
