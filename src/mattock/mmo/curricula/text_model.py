"""Embeds texts with a Hugging Face model, which is loaded only for those that are not cached on disk."""

import contextlib
import functools
import hashlib
import importlib.util
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mattock import checks
from mattock.errors import InputError
from mattock.extras import how_to_add
from mattock.files import replacing
from mattock.jit.functions import cache_folder
from mattock.progress import Report

Vectors = dict[str, NDArray[np.float32]]
BATCH_SIZE = 16
_MOST_TOKENS = 512  # at once
_RECIPE = 1  # in the cache's key: raise it with any change to how a text is embedded


class TextModel:
    """A text's vector is the mean of the last layer over its tokens, scaled to a mean square of 1."""

    def __init__(self, checkpoint: str, batch_size: int = BATCH_SIZE, device: str = "cpu") -> None:
        self._checkpoint, self._device = checkpoint, device
        self._batch_size = checks.integer("batch_size", batch_size, 1, 2**16)
        for package in ("transformers", "torch"):
            if importlib.util.find_spec(package) is None:
                raise InputError(f"the encoder {checkpoint} needs {package}; {how_to_add('llm')}")

    def embed(self, texts: Sequence[str], report: Report) -> NDArray[np.float32]:
        keys = {text: hashlib.sha256(text.encode(errors="replace")).hexdigest() for text in set(texts)}
        vectors = _read_cache(self._cache_file)
        if new := sorted(text for text, key in keys.items() if key not in vectors):
            vectors.update(zip(map(keys.__getitem__, new), self._compute(new, report), strict=True))
            _write_cache(self._cache_file, vectors)
        return np.array([vectors[keys[text]] for text in texts], np.float32)

    def close(self) -> None:
        """Free the model's memory."""
        vars(self).pop("_loaded", None)

    @functools.cached_property
    def _cache_file(self) -> Path:
        """Named for the model's version, since new weights give other vectors."""
        version: object
        if (folder := Path(self._checkpoint)).is_dir():
            files = sorted(folder.iterdir())
            version = [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
        else:
            from huggingface_hub import hf_hub_download

            try:
                version = Path(hf_hub_download(self._checkpoint, "config.json")).parent.name  # its commit
            except Exception as error:  # the hub's and its HTTP client's errors share no other base
                raise self._unloadable(error) from None
        digest = hashlib.sha256(repr((_RECIPE, self._checkpoint, version)).encode()).hexdigest()
        return cache_folder() / "embeddings" / f"{digest[:16]}.npz"

    @functools.cached_property
    def _loaded(self) -> tuple[Any, Any]:
        from transformers import AutoModel, AutoTokenizer

        try:
            # A curriculum file can name a checkpoint, and must not bring code in that way.
            tokenizer = AutoTokenizer.from_pretrained(self._checkpoint, trust_remote_code=False)
            model = AutoModel.from_pretrained(self._checkpoint, trust_remote_code=False)
            encoder = model.get_encoder() if getattr(model.config, "is_encoder_decoder", False) else model
            return tokenizer, encoder.to(self._device).eval()
        except Exception as error:  # as above, and those of each format of weights
            raise self._unloadable(error) from None

    def _unloadable(self, error: Exception) -> InputError:
        reason = str(error).strip().partition("\n")[0]
        return InputError(
            f'cannot load the encoder {self._checkpoint!r}, which should be "default", or a Hugging Face '
            f"model's name or folder: {reason}"
        )

    def _compute(self, texts: Sequence[str], report: Report) -> NDArray[np.float32]:
        """A text that is too long for the model is read in pieces, so none of it is lost."""
        tokenizer, model = self._loaded
        positions = getattr(model.config, "max_position_embeddings", None) or _MOST_TOKENS
        window = min(tokenizer.model_max_length, positions, _MOST_TOKENS)
        pieces = [
            (owner, tokens[start : start + window])
            for owner, tokens in enumerate(tokenizer(list(texts), verbose=False)["input_ids"])
            for start in range(0, len(tokens), window)
        ]
        pieces.sort(key=lambda piece: len(piece[1]))  # so that a batch has little padding
        sums = []
        for start in range(0, len(pieces), self._batch_size):
            batch = pieces[start : start + self._batch_size]
            sums.append(self._sum_over_tokens([tokens for _, tokens in batch]))
            report("Embedding tasks", (start + len(batch)) / len(pieces), "")
        totals = np.zeros((len(texts), sums[0].shape[1]))
        np.add.at(totals, [owner for owner, _ in pieces], np.concatenate(sums))
        return np.asarray(totals / np.sqrt(np.square(totals).mean(axis=1, keepdims=True)), np.float32)

    def _sum_over_tokens(self, batch: Sequence[Sequence[int]]) -> NDArray[np.float32]:
        """Padded here, on the right and behind a mask, because a decoder's tokenizer has no pad token."""
        import torch

        lengths = torch.tensor([len(tokens) for tokens in batch])
        mask = torch.arange(int(lengths.max())) < lengths[:, None]
        padded = torch.zeros(mask.shape, dtype=torch.long)
        padded[mask] = torch.tensor([token for tokens in batch for token in tokens])
        mask, padded = mask.to(self._device), padded.to(self._device)
        with torch.inference_mode():
            hidden = self._loaded[1](input_ids=padded, attention_mask=mask.long()).last_hidden_state
        return np.asarray((hidden.float() * mask[..., None]).sum(dim=1).cpu().numpy())


def _read_cache(file: Path) -> Vectors:
    try:
        with file.open("rb") as opened, np.load(opened) as stored:
            return dict(zip(stored["keys"].tolist(), stored["vectors"], strict=True))
    except (OSError, EOFError, ValueError, KeyError, zipfile.BadZipFile):  # absent or damaged: made again
        return {}


def _write_cache(file: Path, vectors: Vectors) -> None:
    with contextlib.suppress(OSError), replacing(file) as scratch:  # a full disk only costs time
        np.savez(scratch, keys=list(vectors), vectors=list(vectors.values()))
