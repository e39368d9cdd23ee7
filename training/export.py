"""Write a trained network as the quantised, compressed ONNX file that ships."""

import tempfile
from pathlib import Path

import numpy as np
import onnx
import torch
import zstandard
from onnxruntime.quantization import QuantType, quantize_dynamic

from memory.consolidation.local.lines import Tag
from memory.consolidation.local.passages import Tokens, network_inputs
from training.network import Network, Outputs

WORD_LEVELS = 31  # six bits a number, which compression then takes advantage of


class QuantisedWords(torch.nn.Module):
    def __init__(self, vectors: torch.Tensor) -> None:
        super().__init__()
        self.scales = torch.nn.Buffer(vectors.abs().amax(1, keepdim=True) / WORD_LEVELS)
        self.levels = torch.nn.Buffer((vectors / self.scales).round().to(torch.int8))

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        return self.levels[ids].float() * self.scales[ids]


def export(network: Network, path: Path) -> None:
    network.eval()
    network.words = QuantisedWords(network.words.weight.detach())  # type: ignore[assignment]
    sample = network_inputs([[Tokens((np.arange(9).tolist(),), (Tag.CHAT,), 0)] * 3])
    axes = {"ids": {1: "tokens"}, "positions": {1: "tokens"}, "members": {1: "tokens", 2: "lines"}}
    with tempfile.TemporaryDirectory() as folder:
        full, small = Path(folder, "full.onnx"), Path(folder, "small.onnx")
        torch.onnx.export(
            network,
            tuple(map(torch.from_numpy, sample.values())),
            full,
            input_names=list(sample),
            output_names=list(Outputs._fields),
            dynamic_axes=axes | {"tags": {1: "lines"}, "speakers": {1: "lines"}},
            opset_version=17,
            dynamo=False,
        )
        layers = [n.name for n in onnx.load(full).graph.node if n.name.split("/")[-2:-1] in _LARGE_LAYERS]
        # Seven-bit weights cannot overflow on processors without VNNI, so results agree across machines.
        quantize_dynamic(
            full, small, ["MatMul"], True, True, weight_type=QuantType.QInt8, nodes_to_quantize=layers
        )
        path.write_bytes(zstandard.compress(small.read_bytes()))


_LARGE_LAYERS = (["project"], ["mix"], ["up"], ["down"])
