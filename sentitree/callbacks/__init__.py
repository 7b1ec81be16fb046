from lightning.pytorch import Callback
from sentitree.callbacks.averaging import MovingAverage
from sentitree.callbacks.checkpoints import Checkpoints
from sentitree.callbacks.progress import Progress
class Analysis(Callback): ...
