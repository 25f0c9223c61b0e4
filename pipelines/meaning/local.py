"""Models that run on this machine. Only `download` uses the network."""

import json
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from pipelines.meaning.choice import INSTALL
from pipelines.models.base import ModelError

if TYPE_CHECKING:
    from pipelines.meaning.bert import Bert, Floats

_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_POOLING = "1_Pooling/config.json"  # where sentence-transformers notes how token vectors become one
_loading = threading.Lock()  # two searches of one server must not each load the model


def embed(name: str, texts: Sequence[str]) -> "Floats":
    model, by_first_token = loaded(name)
    return np.stack([states[0] if by_first_token else states.mean(axis=0) for states in model.states(texts)])


def rerank(name: str, query: str, texts: Sequence[str]) -> list[float]:
    model, _ = loaded(name)
    if not model.can_classify:
        raise ModelError(f"{name} is not a cross-encoder, so it cannot rerank. Name another in config.yaml.")
    return [model.classify(states) for states in model.states([(query, text) for text in texts])]


def folder_of(name: str) -> Path | None:
    """A name is a folder, or a model in Hugging Face's cache. None if it is not all there."""
    folder = Path(name).expanduser()
    if not folder.is_absolute():
        try:
            from huggingface_hub import try_to_load_from_cache

            cached = try_to_load_from_cache(name, _FILES[0])
        except ImportError:
            raise ModelError(INSTALL) from None
        except ValueError:
            raise ModelError(f"'{name}' is neither a model's name nor a full path. Correct it.") from None
        if not isinstance(cached, str):
            return None
        folder = Path(cached).parent
    return folder if all((folder / file).is_file() for file in _FILES) else None


def download(name: str) -> None:
    if folder_of(name):
        return
    lacking = ModelError(f"{name} lacks one of {', '.join(_FILES)}. Choose a model that has them.")
    if Path(name).expanduser().is_absolute():
        raise lacking
    from huggingface_hub import snapshot_download

    try:
        snapshot_download(name, allow_patterns=[*_FILES, _POOLING])
    except Exception as error:  # its errors come from several HTTP libraries, by version
        raise ModelError(f"Cannot download {name} ({type(error).__name__}). Check the name and the network.") from None
    if not folder_of(name):
        raise lacking


def loaded(name: str) -> tuple["Bert", bool]:
    with _loading:
        return _load(name)


@cache
def _load(name: str) -> tuple["Bert", bool]:
    folder = folder_of(name)
    if folder is None:
        raise ModelError(f"The model {name} is not on this machine. Run `memory-tiered embed --yes`.")
    try:
        from pipelines.meaning.bert import Bert

        pooling = json.loads((folder / _POOLING).read_bytes()) if (folder / _POOLING).exists() else {}
        return Bert(folder), bool(pooling.get("pooling_mode_cls_token") or pooling.get("pooling_mode") == "cls")
    except ImportError:
        raise ModelError(INSTALL) from None
    except Exception as error:  # tokenizers and safetensors raise plain Exceptions
        raise ModelError(f"Cannot load the model in {folder} ({error}). Fetch it anew, or name another.") from None
