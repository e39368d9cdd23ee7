"""Narrow the feed-forward layers, which take most of the network's time.

Neurons go one at a time, the least missed first, and the rest take over their work (Optimal Brain Surgeon,
Hassibi and Stork 1993).
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from training.network import Layer, Network

DAMPING = 1e-3


def prune(network: Network, width: int, run_samples: Callable[[], object]) -> None:
    """`run_samples` runs the network on text like that which it will read."""
    moments = {layer: torch.zeros(2 * [layer.down.in_features + 1]) for layer in network.layers}

    def observe(layer: Layer, heard: Tensor) -> None:
        rows = functional.pad(
            heard.detach().flatten(0, 1).float(), (0, 1), value=1
        )  # the bias is a neuron too
        with torch.autocast("cpu", enabled=False):
            moments[layer] += rows.T @ rows

    hooks = [
        layer.down.register_forward_pre_hook(lambda _, heard, layer=layer: observe(layer, heard[0]))
        for layer in network.layers
    ]
    with torch.no_grad():
        run_samples()
        for layer, hook in zip(network.layers, hooks, strict=True):
            hook.remove()
            _narrow(layer, moments[layer].double(), width)


def _narrow(layer: Layer, moments: Tensor, width: int) -> None:
    inverse = torch.linalg.inv(moments + DAMPING * moments.diag().mean() * torch.eye(len(moments)))
    weights = torch.cat([layer.down.weight, layer.down.bias[:, None]], 1).double()
    is_kept = torch.ones(layer.down.in_features, dtype=torch.bool)
    for _ in range(layer.down.in_features - width):
        losses = (weights.square().sum(0) / inverse.diag())[:-1]
        least = losses.masked_fill(~is_kept, torch.inf).argmin()
        is_kept[least], shares = False, inverse[least] / inverse[least, least]
        weights -= weights[:, least, None] * shares
        inverse -= inverse[:, least, None] * shares
    layer.up = _linear(layer.up.weight[is_kept], layer.up.bias[is_kept])
    layer.down = _linear(weights[:, :-1][:, is_kept], weights[:, -1])


def _linear(weight: Tensor, bias: Tensor) -> nn.Linear:
    linear = nn.Linear(weight.shape[1], weight.shape[0])
    linear.load_state_dict({"weight": weight, "bias": bias})
    return linear
