"""Choosing the models, saying what that will download or send, and trying them before anything is changed."""

from dataclasses import replace
from pathlib import Path
from urllib.parse import urlsplit

from memory_tiered.config import Config, MeaningConfig
from memory_tiered.storage.store import Store
from pipelines.meaning import choice, stage


def chosen(config: Config, model: str | None, url: str | None, key_env: str | None, rerank: bool | None) -> Config:
    """What the options leave open stays as config.yaml has it."""
    embeddings, reranker = config.embeddings, config.reranker
    timeout = embeddings.timeout_seconds
    if url and model:
        embeddings = MeaningConfig("endpoint", model, url, key_env or "", timeout)
    elif model:
        is_folder = Path(model).expanduser().is_dir()
        name = str(Path(model).expanduser().absolute()) if is_folder else model
        embeddings = MeaningConfig("local", name, timeout_seconds=timeout)
    elif not embeddings.is_on:
        embeddings = _turned_on(embeddings)
    if rerank is not None and rerank != reranker.is_on:
        reranker = _turned_on(reranker) if rerank else replace(reranker, backend="none")
    return replace(config, embeddings=embeddings, reranker=reranker)


def _turned_on(section: MeaningConfig) -> MeaningConfig:
    return replace(section, backend="endpoint" if section.base_url and section.name else "local")


def turned_off(config: Config) -> Config:
    """The models' names stay, for the next time."""
    return replace(config, embeddings=replace(config.embeddings, backend="none"))


def plan(store: Store) -> list[str]:
    """What going ahead with the store's settings would do. It uses no network."""
    embeddings, reranker = store.config.embeddings, store.config.reranker
    if not embeddings.is_on:
        return ["Every vector will be deleted. Downloaded models stay in Hugging Face's cache."]
    choice.require_extra()
    texts = stage.missing(store)
    sends = "these texts, new ones each night, proposed lessons and each query"
    lines = [
        f"To embed: {len(texts):,} texts, of {sum(len(each.text) for each in texts):,} characters in all.",
        f"Model: {_whereabouts(embeddings, choice.EMBEDDER, sends)}",
    ]
    if reranker.is_on:
        lines.append(f"Reranker: {_whereabouts(reranker, choice.RERANKER, 'each query and its best hits')}")
    return lines


def _whereabouts(model: MeaningConfig, default: str, sends: str) -> str:
    from pipelines.meaning import local

    if model.is_remote:
        try:
            server = urlsplit(model.base_url).hostname or "an address that cannot be read"
        except ValueError:
            server = "an address that cannot be read"
        return f"{model.name}. Sent to {server}: {sends}. Secrets, and sealed or excluded projects, are not."
    name = model.name or default
    if Path(name).expanduser().is_absolute() or local.folder_of(name):
        return f"{name}, on this machine. Nothing is downloaded or sent."
    size = f" (about {choice.DOWNLOAD_MB[name]} MB)" if name in choice.DOWNLOAD_MB else ""
    return f"{name}, to be downloaded from huggingface.co{size}. It runs on this machine, and nothing is sent."


def fetch_and_try(config: Config) -> None:
    """Raises a ModelError unless each model that is turned on answers."""
    if not config.embeddings.is_on:
        return
    from pipelines.meaning import inference, local

    for model, default in ((config.embeddings, choice.EMBEDDER), (config.reranker, choice.RERANKER)):
        if model.backend == "local":
            local.download(model.name or default)
    inference.embed(config.embeddings, ["memory"])
    if config.reranker.is_on:
        inference.rerank(config.reranker, "memory", ["memory"])
