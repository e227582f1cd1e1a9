"""The layers of BERT, RoBERTa and ModernBERT, as transformers computes them.

Where only the first token's state is wanted, the last layer works out no other.
"""

import numpy as np

from app.index.arrays import Array
from app.index.meaning.networks.graph import Graph
from app.index.meaning.networks.recipe import Recipe


class _Transformer:
    def __init__(self, graph: Graph, recipe: Recipe, weights: dict[str, Array]) -> None:
        self.graph, self.recipe, self.config, self.weights = graph, recipe, recipe.config, weights
        self.layers, self.heads = self.config["num_hidden_layers"], self.config["num_attention_heads"]

    def of(self, name: str) -> tuple[Array, Array | None]:
        return self.weights[f"{name}.weight"], self.weights.get(f"{name}.bias")

    def normed(self, values: str, name: str) -> str:
        epsilon = self.config.get("norm_eps") or self.config["layer_norm_eps"]
        given = (each for each in self.of(name) if each is not None)
        return self.graph.op("LayerNormalization", values, *given, epsilon=epsilon)

    def activated(self, values: str) -> str:
        if self.recipe.activation == "silu":
            return self.graph.op("QuickGelu", values, alpha=1.0)
        return self.graph.op("FastGelu", values)

    def narrows(self, layer: int) -> bool:
        return layer == self.layers - 1 and self.recipe.head != "mean"

    def pooled(self, states: str) -> str:
        return self.graph.op("ReduceMean", states, axes=[1], keepdims=0)


class Bert(_Transformer):
    def output(self) -> str:
        graph, is_roberta = self.graph, self.config["model_type"] != "bert"
        first_position = self.config["pad_token_id"] + 1 if is_roberta else 0
        positions = self.weights["embeddings.position_embeddings.weight"][first_position:]
        types = graph.op("Gather", self.weights["embeddings.token_type_embeddings.weight"], "types")
        states = graph.op("Add", graph.op("Add", "words", types), graph.op("Gather", positions, graph.positions()))
        states = self.normed(states, "embeddings.LayerNorm")
        for layer in range(self.layers):
            states = self._layer(states, f"encoder.layer.{layer}", self.narrows(layer))
        if self.recipe.head != "labels":
            return self.pooled(states)
        hidden, last = ("classifier.dense", "classifier.out_proj") if is_roberta else ("pooler.dense", "classifier")
        return self._exactly(graph.op("Tanh", self._exactly(self.pooled(states), hidden)), last)

    def _layer(self, states: str, name: str, narrows: bool) -> str:
        graph = self.graph
        keys, values = (graph.linear(states, *self.of(f"{name}.attention.self.{each}")) for each in ("key", "value"))
        states = graph.first_token(states) if narrows else states
        queries = graph.linear(states, *self.of(f"{name}.attention.self.query"))
        attended = graph.op("MultiHeadAttention", queries, keys, values, num_heads=self.heads)
        attended = graph.linear(attended, *self.of(f"{name}.attention.output.dense"))
        states = self.normed(graph.op("Add", attended, states), f"{name}.attention.output.LayerNorm")
        wide = self.activated(graph.linear(states, *self.of(f"{name}.intermediate.dense")))
        change = graph.linear(wide, *self.of(f"{name}.output.dense"))
        return self.normed(graph.op("Add", change, states), f"{name}.output.LayerNorm")

    def _exactly(self, values: str, name: str) -> str:
        return self.graph.op("Gemm", values, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"], transB=1)


class ModernBert(_Transformer):
    def output(self) -> str:
        states, window = self.normed("words", "embeddings.norm"), self._window()
        turns = {reach: self._turns(reach) for reach in ("global", "local")}
        for layer in range(self.layers):
            is_local = layer % self.config["global_attn_every_n_layers"]
            states = self._attend(states, layer, *((turns["local"], window) if is_local else (turns["global"], "")))
            states = self._transform(states, f"layers.{layer}")
        return self.pooled(self.normed(states, "final_norm"))

    def _attend(self, states: str, layer: int, turns: list[str], window: str) -> str:
        graph, name = self.graph, f"layers.{layer}"
        normed = self.normed(states, f"{name}.attn_norm") if layer else states
        for_queries, for_keys, for_values = np.split(self.weights[f"{name}.attn.Wqkv.weight"], 3)
        keys, values = graph.linear(normed, for_keys), graph.linear(normed, for_values)
        if self.narrows(layer):
            states, normed = graph.first_token(states), graph.first_token(normed)
            window = window and graph.op("Gather", window, np.array([0]), axis=2)
        queries, keys = (
            graph.op("RotaryEmbedding", each, np.array([0]), *turns)
            for each in (graph.linear(normed, for_queries), keys)
        )
        attended = graph.op("MultiHeadAttention", queries, keys, values, "", "", window, num_heads=self.heads)
        return graph.op("Add", states, graph.linear(attended, *self.of(f"{name}.attn.Wo")))

    def _transform(self, states: str, name: str) -> str:
        graph, normed = self.graph, self.normed(states, f"{name}.mlp_norm")
        wide, gate = (graph.linear(normed, half) for half in np.split(self.weights[f"{name}.mlp.Wi.weight"], 2))
        gated = graph.op("Mul", self.activated(wide), gate)
        return graph.op("Add", states, graph.linear(gated, *self.of(f"{name}.mlp.Wo")))

    def _turns(self, reach: str) -> list[str]:
        """The cosines and sines by which each position turns a head's values."""
        width = self.config["hidden_size"] // self.heads
        speeds = self.config[f"{reach}_rope_theta"] ** -(np.arange(0, width, 2) / width)
        angles = np.outer(np.arange(self.recipe.max_tokens), speeds)
        return [self.graph.constant(each(angles).astype(np.float32)) for each in (np.cos, np.sin)]

    def _window(self) -> str:
        """What a local layer adds to its attention, to hide the tokens that are far away."""
        graph, positions = self.graph, self.graph.positions()
        rows = graph.op("Reshape", positions, np.array([1, 1, -1, 1]))
        distances = graph.op("Abs", graph.op("Sub", rows, positions))
        far = graph.op("Greater", distances, np.array(self.config["local_attention"] // 2))
        return graph.op("Where", far, np.array(-1e4, np.float32), np.array(0, np.float32))


def output_of(graph: Graph, recipe: Recipe, weights: dict[str, Array]) -> str:
    return (ModernBert if recipe.config["model_type"] == "modernbert" else Bert)(graph, recipe, weights).output()
