"""The final classifier: multinomial logistic regression."""

import torch
from torch import Tensor
from torch.nn import functional

_ITERATIONS = 40


def fit_softmax(
    features: Tensor, labels: Tensor, num_classes: int, l2: float = 1e-4
) -> tuple[Tensor, Tensor]:
    """A weight `[width, classes]` and a bias `[classes]`, from `[examples, width]`.

    Minimises the mean cross-entropy plus `l2 / 2 * |weight|²`, with the features scaled to unit
    length on average. L-BFGS runs in whitened coordinates, where it needs few steps.
    """
    with torch.inference_mode(False), torch.autocast(features.device.type, enabled=False):
        features, labels = features[labels >= 0].float(), labels[labels >= 0]
        mean = features.mean(0)
        centred = features - mean
        variances, axes = torch.linalg.eigh((centred.T @ centred / len(centred)).cpu().double())
        l2 = l2 * float(variances.sum().clamp(min=1e-12))
        scales = (variances.clamp(min=0) + 4 * l2).rsqrt()
        whitening = (axes * scales).to(features)
        inputs = functional.pad(centred @ whitening, (0, 1), value=1.0)
        penalty = functional.pad(l2 * scales.square().to(features), (0, 1))
        targets = functional.one_hot(labels, num_classes).T.float().contiguous()

        weight = inputs.new_zeros(num_classes, inputs.shape[1])
        optimiser = torch.optim.LBFGS(
            [weight], max_iter=_ITERATIONS, tolerance_grad=1e-4, line_search_fn="strong_wolfe"
        )

        def objective() -> Tensor:
            log_probabilities = (weight @ inputs.T).log_softmax(0)
            decay = penalty * weight
            weight.grad = (log_probabilities.exp() - targets) @ inputs / len(inputs) + decay
            return (decay * weight).sum() / 2 - (log_probabilities * targets).sum() / len(inputs)

        optimiser.step(objective)
        unwhitened = whitening @ weight[:, :-1].T
        return unwhitened, weight[:, -1] - mean @ unwhitened
