"""Data from the Hugging Face hub."""

import threading
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from tenacity import Retrying, retry_if_exception, stop_after_delay, wait_exponential

from sentitree.errors import SentitreeError
from sentitree.readers.records import parquet_records, records_table
from sentitree.readers.table import Table, listed
from sentitree.system.overrides import overridden
from sentitree.system.privacy import quiet_hub

_SECONDS_FOR_AN_ANSWER, _SECONDS_WHILE_BUSY = 15, 120


def _in_time(ask: Callable[[], object]) -> None:
    """The hub's client waits for minutes on a dead line, so one question is put first."""
    outcome: list[Exception | None] = []

    def attempt() -> None:
        try:
            ask()
            outcome.append(None)
        except Exception as error:  # noqa: BLE001 (each HTTP client has its own)
            outcome.append(error)

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    thread.join(_SECONDS_FOR_AN_ANSWER)
    if error := outcome[0] if outcome else TimeoutError("no answer"):
        raise error


def _is_busy(error: BaseException | None) -> bool:
    status = getattr(getattr(error, "response", None), "status_code", None)
    return error is not None and (status in (429, 502, 503, 504) or _is_busy(error.__cause__))


def _from_hub[Answer](repository: str, ask: Callable[[], Answer]) -> Answer:
    patiently = Retrying(
        retry=retry_if_exception(_is_busy),
        wait=wait_exponential(max=30),
        stop=stop_after_delay(_SECONDS_WHILE_BUSY),
        reraise=True,
    )
    try:
        with quiet_hub():
            return patiently(ask)
    except SentitreeError:
        raise
    except Exception as error:
        cause = (str(error).strip().splitlines() or [type(error).__name__])[0][:200]
        raise SentitreeError(
            f"cannot get {repository} from the Hugging Face hub ({cause}); "
            "to read a local copy, pass --data.path"
        ) from error


def fetch_files(repository: str, revision: str, files: Mapping[str, str]) -> dict[str, str]:
    """Where each file is in the cache. Once it is there, no connection is made."""
    import huggingface_hub as hub

    where: dict[str, Any] = {"repo_type": "dataset", "revision": revision}

    def fetch(name: str) -> str:
        if isinstance(path := hub.try_to_load_from_cache(repository, name, **where), str):
            return path
        _in_time(lambda: hub.get_hf_file_metadata(hub.hf_hub_url(repository, name, **where)))
        return str(hub.hf_hub_download(repository, name, **where))

    return {split: _from_hub(repository, partial(fetch, name)) for split, name in files.items()}


def hub_table(repository: str, split: str, path: str) -> Table:
    return records_table(parquet_records(path), f"{repository} {split}", "parquet")


def read_dataset(repository: str, subset: str | None) -> dict[str, list[dict[str, Any]]]:
    """Each split's rows, with class indices replaced by their names."""
    import datasets

    datasets.disable_progress_bars()
    datasets.logging.set_verbosity_error()

    def load() -> Any:
        try:
            return datasets.load_dataset(repository, subset)
        except ValueError as error:
            if subset in (names := datasets.get_dataset_config_names(repository)):
                raise
            choice = f"choose one of {listed(names, 50)} with --data.subset"
            raise SentitreeError(f"{repository}: {choice}") from error

    with overridden(vars(datasets.config), HF_UPDATE_DOWNLOAD_COUNTS=False):
        loaded = _from_hub(repository, load)
    splits = {}
    for split, dataset in loaded.items():
        splits[str(split)] = rows = dataset.to_list()
        for column, feature in dataset.features.items():
            if isinstance(feature, datasets.ClassLabel):
                names = dict(enumerate(feature.names))  # the hub writes -1 for a hidden label
                for row in rows:
                    row[column] = names.get(row[column])
    return splits
