"""One moment of training in a safetensors file, which holds numbers and no code."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from mattock.errors import FormatError
from mattock.files import write_atomically
from mattock.learn.learner import Learner


@dataclass(frozen=True)
class Checkpoint:
    """Tensors named `network/PARAMETER`, `optimizer/PARAMETER/MOMENT`, `steps` and `seconds`.

    A learner with an anchor keeps that too, as `anchor/PARAMETER`, so that a run outlives its origin.
    """

    tensors: dict[str, Tensor]

    @classmethod
    def capture(cls, learner: Learner) -> Self:
        tensors = {f"network/{name}": value for name, value in learner.network.state_dict().items()}
        for name, parameter in learner.network.named_parameters():
            moments = learner.optimizer.state.get(parameter, {})
            tensors |= {f"optimizer/{name}/{moment}": value for moment, value in moments.items()}
        if anchor := getattr(learner, "anchor", None):
            tensors |= {f"anchor/{name}": value for name, value in anchor.network.state_dict().items()}
        tensors["steps"] = torch.tensor(learner.steps)
        tensors["seconds"] = torch.tensor(learner.seconds, dtype=torch.float64)
        # Copies: training goes on, and safetensors refuses tied weights, which share their memory.
        return cls({name: value.cpu().contiguous().clone() for name, value in tensors.items()})

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            with safe_open(path, "pt") as file:
                checkpoint = cls({name: file.get_tensor(name) for name in file.keys()})  # noqa: SIM118
                if (file.metadata() or {}).get("sha256") == checkpoint._digest():
                    return checkpoint
            reason = "its checksum is wrong"
        except SafetensorError as error:
            reason = str(error)
        raise FormatError(f"{path} is damaged ({reason}); delete it to fall back on the one before")

    def as_beginning(self) -> Self:
        """The same network at step 0 of another run, and as its anchor, with a new optimizer."""
        weights = self._under("network/").items()
        tensors = {f"{role}/{name}": value for role in ("network", "anchor") for name, value in weights}
        return type(self)(tensors | {"steps": torch.tensor(0), "seconds": torch.tensor(0.0)})

    @property
    def steps(self) -> int:
        return int(self.tensors["steps"])

    def write(self, path: Path, config: str | None = None) -> None:
        """With its run's `config` as JSON, it can be played wherever it is copied to."""
        metadata = {"sha256": self._digest()} | ({"config": config} if config else {})
        write_atomically(path, safetensors.torch.save(self.tensors, metadata))

    def restore_network(self, network: nn.Module, role: str = "network") -> None:
        try:
            network.load_state_dict(self._under(f"{role}/"))
        except RuntimeError as error:
            reason = " ".join(str(error).split())
            raise FormatError(f"the checkpoint does not fit the run's network: {reason}") from None

    def restore(self, learner: Learner) -> None:
        self.restore_network(learner.network)
        if anchor := getattr(learner, "anchor", None):
            self.restore_network(anchor.network, "anchor")
        for name, parameter in learner.network.named_parameters():
            # Fused Adam walks raw memory, so each moment must be laid out as its parameter is.
            learner.optimizer.state[parameter] = {
                moment: torch.empty_like(parameter).copy_(value) if value.ndim else value.to(learner.device)
                for moment, value in self._under(f"optimizer/{name}/").items()
            }
        learner.steps, learner.seconds = self.steps, float(self.tensors["seconds"])

    def _under(self, prefix: str) -> dict[str, Tensor]:
        return {
            name.removeprefix(prefix): value
            for name, value in self.tensors.items()
            if name.startswith(prefix)
        }

    def _digest(self) -> str:
        return hashlib.sha256(safetensors.torch.save(self.tensors)).hexdigest()
