"""What the loops that ask a language model have in common."""

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from mattock.errors import InputError
from mattock.llm import Model, ModelConfig
from mattock.llm.exchanges import LOG_NAME


@contextmanager
def asking(model_config: ModelConfig, out: Path, seed: int) -> Iterator[Model]:
    """Nothing is written before the first reply, so a run that gets none leaves no folder to be refused."""
    with Model(model_config, out / LOG_NAME, seed) as model:
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise InputError(f"{out} is in use; choose another --out")
        try:
            yield model
        except KeyboardInterrupt as interrupt:
            if model.exchanges:
                interrupt.add_note(f"the results so far are in {out}")
            raise


def defines(signature: str) -> Callable[[ast.Module], None]:
    """A check that a model's code has a function such as "task()"."""
    name = signature.partition("(")[0]

    def check(module: ast.Module) -> None:
        if not any(isinstance(each, ast.FunctionDef) and each.name == name for each in module.body):
            raise InputError(f"it must define {signature}")

    return check
