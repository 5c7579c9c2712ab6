"""What copies of PPO exchange in order to train one network."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed, nn

T = TypeVar("T")


class Team:
    """One worker alone, with nothing to exchange."""

    rank = 0
    size = 1

    def gather(self, value: T) -> list[T]:
        """Each worker's value, in order of rank."""
        return [value]

    def average_gradients(self, network: nn.Module) -> None:
        """Give every worker the mean of all gradients."""

    def copy_from_first(self, tensors: Iterable[Tensor]) -> None:
        """Overwrite these tensors with the first worker's."""


class TeammateLostError(RuntimeError):
    """An exchange failed, so the fault lies with another worker or with the connection."""


class DistributedTeam(Team):
    """The processes of `torch.distributed`'s default group. All must make the same calls in one order."""

    def __init__(self) -> None:
        self.rank, self.size = distributed.get_rank(), distributed.get_world_size()

    def gather(self, value: T) -> list[T]:
        values: list[Any] = [None] * self.size
        with _exchange():
            distributed.all_gather_object(values, value)
        return values

    def average_gradients(self, network: nn.Module) -> None:
        gradients = []
        for parameter in network.parameters():
            if parameter.requires_grad:
                if parameter.grad is None:  # Unused here, but perhaps not by the others.
                    parameter.grad = torch.zeros_like(parameter)
                gradients.append(parameter.grad)
        message = torch.cat([gradient.flatten() for gradient in gradients]) / self.size
        sizes = [gradient.numel() for gradient in gradients]
        with _exchange():
            distributed.all_reduce(message)
        for gradient, mean in zip(gradients, torch.split(message, sizes), strict=True):
            gradient.copy_(mean.view(gradient.shape))

    @torch.no_grad()
    def copy_from_first(self, tensors: Iterable[Tensor]) -> None:
        for tensor in tensors:
            if tensor.numel():
                message = tensor.flatten().clone()
                with _exchange():
                    distributed.broadcast(message, src=0)
                tensor.copy_(message.view(tensor.shape))


@contextmanager
def _exchange() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise TeammateLostError(str(error)) from error
