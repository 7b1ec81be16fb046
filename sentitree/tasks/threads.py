"""How many CPU threads a network can use."""

from sentitree.models import Network, WordTable

# Multiplications for each tree node in a batch, below which a further thread costs more in waking
# and waiting than it saves.
_WORK_PER_THREAD = 1_000_000


def useful_threads(network: Network, batch_size: int, available: int) -> int:
    """A function of the sizes alone, so that the same seed gives the same result."""
    tables = {p for m in network.modules() if isinstance(m, WordTable) for p in m.parameters()}
    work = batch_size * sum(p.numel() for p in network.parameters() if p not in tables)
    return max(1, min(available, work // _WORK_PER_THREAD))
