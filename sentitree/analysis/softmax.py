"""The final classifier: multinomial logistic regression."""

import torch
from torch import Tensor
from torch.nn import functional

_ITERATIONS = 40


def fit_softmax(
    features: Tensor, labels: Tensor, num_classes: int, l2: float = 1e-4
) -> tuple[Tensor, Tensor]:
    """A weight `[width, classes]` and a bias `[classes]`, from `[examples, width]`."""
    targets = functional.one_hot(labels[labels >= 0], num_classes).float()
    return fit_targets(features[labels >= 0], targets, l2)


def fit_targets(
    features: Tensor, targets: Tensor, l2: float, offsets: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """Likewise for targets `[examples, classes]`, whose sum is an example's weight. `offsets`, of
    the same shape, are added to the logits.

    Minimises the mean cross-entropy plus `l2 / 2 * |weight|²`, with the features scaled to unit
    length on average. L-BFGS runs in whitened coordinates, where it needs few steps.
    """
    with torch.inference_mode(False), torch.autocast(features.device.type, enabled=False):
        features, targets = features.float(), targets.T.contiguous()
        masses, given = targets.sum(0), 0 if offsets is None else offsets.T
        mean = features.mean(0)
        centred = features - mean
        variances, axes = torch.linalg.eigh((centred.T @ centred / len(centred)).cpu().double())
        l2 = l2 * float(variances.sum().clamp(min=1e-12))
        scales = (variances.clamp(min=0) + 4 * l2).rsqrt()
        whitening = (axes * scales).to(features)
        inputs = functional.pad(centred @ whitening, (0, 1), value=1.0)
        penalty = functional.pad(l2 * scales.square().to(features), (0, 1))

        weight = inputs.new_zeros(len(targets), inputs.shape[1])
        optimiser = torch.optim.LBFGS(
            [weight], max_iter=_ITERATIONS, tolerance_grad=1e-4, line_search_fn="strong_wolfe"
        )

        def objective() -> Tensor:
            log_probabilities = (weight @ inputs.T + given).log_softmax(0)
            decay = penalty * weight
            errors = log_probabilities.exp() * masses - targets
            weight.grad = errors @ inputs / len(inputs) + decay
            return (decay * weight).sum() / 2 - (log_probabilities * targets).sum() / len(inputs)

        optimiser.step(objective)
        unwhitened = whitening @ weight[:, :-1].T
        return unwhitened, weight[:, -1] - mean @ unwhitened
