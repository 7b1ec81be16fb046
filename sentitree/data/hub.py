"""Data from the Hugging Face hub, through `datasets`."""

import threading
from collections.abc import Callable, Mapping
from typing import Any

from sentitree.errors import SentitreeError

_PATIENCE_SECONDS = 15


def _require_answer(repository: str, ask: Callable[[], object]) -> None:
    """The hub's client retries for minutes, so one question is put first, against a deadline."""
    outcome: list[Exception | None] = []

    def attempt() -> None:
        try:
            ask()
            outcome.append(None)
        except Exception as error:  # noqa: BLE001 (each HTTP client has its own)
            outcome.append(error)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(_PATIENCE_SECONDS)
    if outcome != [None]:
        raise _unreachable(repository, outcome[0] if outcome else TimeoutError("no answer"))


def _unreachable(repository: str, error: Exception | None) -> SentitreeError:
    cause = (str(error).strip().splitlines() or [type(error).__name__])[0][:200]
    return SentitreeError(
        f"cannot get {repository} from the Hugging Face hub ({cause}); "
        "to read a local copy, pass --data.path"
    )


def _datasets() -> Any:
    import datasets

    datasets.disable_progress_bars()
    datasets.logging.set_verbosity_error()
    return datasets


def read_parquet_files(
    repository: str, revision: str, files: Mapping[str, str]
) -> dict[str, dict[str, list[Any]]]:
    """Each split's columns. Once the files are cached, no connection is made."""
    import huggingface_hub as hub

    where: dict[str, Any] = {"repo_type": "dataset", "revision": revision}
    paths = {}
    for split, name in files.items():
        path = hub.try_to_load_from_cache(repository, name, **where)
        if not isinstance(path, str):
            url = hub.hf_hub_url(repository, name, **where)
            _require_answer(repository, lambda url=url: hub.get_hf_file_metadata(url))  # type: ignore[misc]
            try:
                path = hub.hf_hub_download(repository, name, **where)
            except Exception as error:
                raise _unreachable(repository, error) from error
        paths[split] = path
    loaded = _datasets().load_dataset("parquet", data_files=paths)
    return {split: loaded[split].to_dict() for split in files}


def read_dataset(repository: str, subset: str | None) -> dict[str, list[dict[str, Any]]]:
    """Each split's rows, with class indices replaced by their names."""
    datasets = _datasets()
    try:
        loaded = datasets.load_dataset(repository, subset)
    except Exception as error:
        raise _unreachable(repository, error) from error
    splits = {}
    for split, dataset in loaded.items():
        splits[str(split)] = rows = dataset.to_list()
        for column, feature in dataset.features.items():
            if isinstance(feature, datasets.ClassLabel):
                names = dict(enumerate(feature.names))  # the hub writes -1 for a hidden label
                for row in rows:
                    row[column] = names.get(row[column])
    return splits
