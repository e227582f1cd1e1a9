"""What a model's own files say about how to run it, and whether a graph can be built for that."""

from dataclasses import dataclass, field
from typing import Any, Literal

from app.index.meaning.loading import CannotLoad
from app.index.meaning.model_cache import ModelFiles

Task = Literal["embed", "classify"]

# English vocabularies have 30,000 to 50,000 tokens, and multilingual ones several times as many.
MULTILINGUAL_TOKENS = 100_000

_MOST_TOKENS = 512
_BERTS = ("bert", "roberta", "xlm-roberta")
_POOLINGS: dict[str, Literal["first", "mean"]] = {
    "cls": "first",
    "cls_token": "first",
    "mean": "mean",
    "mean_tokens": "mean",
}


class Unsupported(CannotLoad):
    def __init__(self) -> None:
        super().__init__('it needs the models extra: run pip install ".[models]" in Orbit\'s folder')


@dataclass(frozen=True)
class Recipe:
    # The model's config.json.
    config: dict[str, Any]
    # A score for each label, the first token's state, or the mean of all tokens' states.
    head: Literal["labels", "first", "mean"]
    max_tokens: int
    # What an embedding model wants before a `query` or a `document`.
    prompts: dict[str, str] = field(default_factory=dict)

    @property
    def multilingual(self) -> bool:
        return bool(self.config["vocab_size"] > MULTILINGUAL_TOKENS)

    @property
    def activation(self) -> str:
        return str(self.config.get("hidden_activation") or self.config.get("hidden_act"))


def read_recipe(files: ModelFiles, task: Task) -> Recipe:
    config = files.json("config.json")
    # RoBERTa's positions begin at 2.
    positions = config.get("max_position_embeddings", _MOST_TOKENS) - 2 * ("roberta" in config.get("model_type", ""))
    longest = min(positions, _MOST_TOKENS)
    recipe = _embedding(files, config, longest) if task == "embed" else Recipe(config, "labels", longest)
    if recipe.activation not in ("gelu", "silu") or not (_is_bert(recipe) or _is_modern_bert(recipe)):
        raise Unsupported
    return recipe


def _is_bert(recipe: Recipe) -> bool:
    config = recipe.config
    classifies = any(name.endswith("ForSequenceClassification") for name in config.get("architectures", ()))
    return (
        config.get("model_type") in _BERTS
        and config.get("position_embedding_type", "absolute") == "absolute"
        and (classifies or recipe.head != "labels")
    )


def _is_modern_bert(recipe: Recipe) -> bool:
    config = recipe.config
    return (
        config.get("model_type") == "modernbert"
        and recipe.head != "labels"
        and all(config.get(name) for name in ("global_rope_theta", "local_rope_theta", "global_attn_every_n_layers"))
        and not any(config.get(name) for name in ("attention_bias", "mlp_bias"))
    )


def _embedding(files: ModelFiles, config: dict[str, Any], longest: int) -> Recipe:
    modules = {each["type"].rpartition(".")[2]: each["path"] for each in files.json("modules.json", or_else=[])}
    usage = files.json("config_sentence_transformers.json", or_else={})
    if set(modules) - {"Normalize"} != {"Transformer", "Pooling"} or usage.get("truncate_dim"):
        raise Unsupported
    pooling = files.json(f"{modules['Pooling']}/config.json")
    modes = [
        str(on) if name == "pooling_mode" else name.removeprefix("pooling_mode_")
        for name, on in pooling.items()
        if on and name.startswith("pooling_mode")
    ]
    prompts = {use: text for use, text in (usage.get("prompts") or {}).items() if text}
    if len(modes) != 1 or modes[0] not in _POOLINGS or (prompts and not pooling.get("include_prompt", True)):
        raise Unsupported
    limit = files.json("sentence_bert_config.json", or_else={}).get("max_seq_length") or longest
    return Recipe(config, _POOLINGS[modes[0]], min(limit, longest), prompts)
