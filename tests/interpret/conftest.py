import pytest
import torch
from hand_built import Orchard, Steerer

from mattock import interpret


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="session")
def steerer():
    return interpret.load(Steerer(), Orchard)


@pytest.fixture(scope="session")
def sample(steerer):
    return interpret.collect_sample(steerer, worlds=24, frames=16)
