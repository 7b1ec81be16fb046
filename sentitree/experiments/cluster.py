"""How a fit's processes find each other: on one machine, under SLURM, or under torchrun."""

import hashlib
import os
import socket
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import torch
from lightning.fabric.plugins.environments import LightningEnvironment, SLURMEnvironment
from lightning.pytorch import Callback, LightningModule, Trainer

from sentitree.callbacks.checkpoints import run_of
from sentitree.errors import SentitreeError
from sentitree.system.places import LAST, run_folder, store_folder


def trainer_options(
    devices: object, plugins: list[Any], default_root_dir: str | None
) -> dict[str, Any]:
    if not SLURMEnvironment.detect():
        return {}
    try:
        SLURMEnvironment()
    except RuntimeError as error:  # it checks the job's settings
        raise SentitreeError(str(error)) from error
    # Lightning would load any `hpc_ckpt_*.ckpt` in this folder, in place of the model asked for.
    root = Path(default_root_dir or store_folder(), "slurm", uuid.uuid4().hex)
    is_alone = os.environ["SLURM_NTASKS"] == "1" and "TORCHELASTIC_RUN_ID" not in os.environ
    if is_alone and str(devices) != "1":  # so it has to start the other devices' processes itself
        plugins = plugins or [LightningEnvironment()]
    return {"default_root_dir": root, "plugins": plugins}


def check_tasks(trainer: Trainer) -> None:
    """With too few or too many processes, those that there are would wait for ever."""
    cluster = getattr(trainer.strategy, "cluster_environment", None)
    tasks = int(os.environ["SLURM_NTASKS"]) if SLURMEnvironment.detect() else 1
    if cluster is None or cluster.creates_processes_externally:
        started = int(os.environ.get("WORLD_SIZE", tasks))
        if started != (wanted := trainer.num_devices * trainer.num_nodes):
            raise SentitreeError(
                f"{started} processes were started, but --trainer.devices times "
                f"--trainer.num_nodes is {wanted}"
            )
    if cluster is not None:
        try:
            cluster.validate_settings(trainer.num_devices, trainer.num_nodes)
        except ValueError as error:
            raise SentitreeError(str(error)) from error


@contextmanager
def meeting_on_loopback(trainer: Trainer) -> Iterator[None]:
    """Left alone, torch listens on every interface. For each call of the trainer."""
    cluster = getattr(trainer.strategy, "cluster_environment", None)
    if cluster is None or cluster.creates_processes_externally or trainer.num_nodes > 1:
        yield
        return
    if loopback := [name for _, name in socket.if_nameindex() if name in ("lo", "lo0")]:
        for variable in ("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"):
            os.environ.setdefault(variable, loopback[0])
    os.environ["TORCHELASTIC_USE_AGENT_STORE"] = "True"  # so that no process starts another
    store = _serve(cluster.main_address, cluster.main_port)
    yield
    if not torch.distributed.is_initialized():  # the processes were spawned, and new ones will be
        for key in store.list_keys():
            store.delete_key(key)


@cache
def _serve(address: str, port: int) -> Any:
    listener = socket.create_server((address, port)).detach()
    return torch.distributed.TCPStore(
        address, port, is_master=True, wait_for_workers=False, master_listen_fd=listener
    )


def lost_process(error: BaseException) -> str | None:
    """What to tell the user, if the error only means that another process has ended."""
    if isinstance(error, torch.multiprocessing.ProcessRaisedException):
        return str(error).strip().splitlines()[-1].removeprefix("sentitree.errors.SentitreeError: ")
    kinds = torch.distributed.DistError | torch.multiprocessing.ProcessExitedException
    if isinstance(error, kinds) or (
        isinstance(error, RuntimeError) and "gloo" in str(error).lower()
    ):
        return f"lost the process of another device ({str(error).splitlines()[0][:200]})"
    return None


class Requeueing(Callback):
    """A SLURM job that is requeued runs the same command again, and should continue its run."""

    def __init__(self, note: Path) -> None:
        self._note = note

    @classmethod
    def of(cls, arguments: Sequence[str]) -> Requeueing | None:
        """None outside a SLURM job."""
        job = os.environ.get("SLURM_JOB_ID")
        digest = hashlib.sha256(repr([job, *arguments]).encode()).hexdigest()[:16]
        return cls(store_folder() / "slurm" / f"{digest}.run") if job else None

    def checkpoint(self) -> str | None:
        if self._note.exists() and int(os.environ.get("SLURM_RESTART_COUNT", "0")):
            last = run_folder(self._note.read_text()) / LAST
            return str(last) if last.exists() else None
        return None

    def on_fit_start(self, trainer: Trainer, pl_module: LightningModule) -> None:
        if trainer.is_global_zero:
            self._note.parent.mkdir(exist_ok=True)
            self._note.write_text(run_of(trainer).run_id)
