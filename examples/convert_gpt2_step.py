"""Converts one step of DistilGPT2: a token goes in, the cache is kept as states, and scores come out.

    pip install coremltools torch transformers && python examples/convert_gpt2_step.py step.mlpackage

With --recipes it makes the changes that `aneprof check` advises. docs/guides/transformer.md explains each.
The weights are 350 MB, and come from the Hugging Face Hub.
"""

import argparse
from typing import Any

import coremltools as ct
import numpy as np
import torch
import transformers
from torch.nn import functional

NAME = "distilbert/distilgpt2"
LENGTH = 128
MASKED = -1e4

Tensors = dict[str, torch.Tensor]


class Step(torch.nn.Module):
    """Takes a token and its position, as one would first write it."""

    def __init__(self) -> None:
        super().__init__()
        gpt = transformers.AutoModelForCausalLM.from_pretrained(NAME)
        self.body, self.head, self.heads = gpt.transformer, gpt.lm_head, gpt.config.n_head
        self.cache_shape = (1, self.heads, LENGTH, gpt.config.n_embd // self.heads)
        self.caches = [f"{kind}_{layer}" for layer in range(len(self.body.h)) for kind in ("keys", "values")]
        for name in self.caches:
            self.register_buffer(name, torch.zeros(self.cache_shape))

    def inputs_for(self, token: int, position: int) -> Tensors:
        return {"token": torch.tensor([[token]]), "position": torch.tensor([position])}

    def write(self, cache: torch.Tensor, new: torch.Tensor, where: torch.Tensor) -> None:
        cache[:, :, where[0] : where[0] + 1] = new

    def forward(self, *inputs: torch.Tensor) -> Any:
        token, position = inputs
        mask = (torch.arange(LENGTH) > position).float().view(1, 1, 1, -1) * MASKED
        return self.decode(self.body.wte(token) + self.body.wpe(position), position, mask)

    def decode(self, x: torch.Tensor, where: torch.Tensor, mask: torch.Tensor) -> Any:
        for layer, block in enumerate(self.body.h):
            parts = block.attn.c_attn(block.ln_1(x)).chunk(3, dim=-1)
            query, key, value = (part.reshape(1, self.heads, 1, -1) for part in parts)
            self.write(getattr(self, f"keys_{layer}"), key, where)
            self.write(getattr(self, f"values_{layer}"), value, where)
            keys, values = getattr(self, f"keys_{layer}"), getattr(self, f"values_{layer}")
            attended = functional.scaled_dot_product_attention(query, keys, values, mask)
            x = x + block.attn.c_proj(attended.reshape(1, 1, -1))
            x = x + block.mlp(block.ln_2(x))
        return self.head(self.body.ln_f(x))


class LinearAsConv(torch.nn.Module):
    def __init__(self, weight: torch.Tensor, bias: torch.Tensor | None) -> None:
        super().__init__()
        self.weight = torch.nn.Parameter(weight[..., None, None].contiguous())
        self.bias = bias

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return functional.conv2d(x.reshape(1, -1, 1, 1), self.weight, self.bias).reshape(1, 1, -1)


class StepWithRecipes(Step):
    """Computes the same with no integer in the model, and with a convolution for each linear layer."""

    def __init__(self) -> None:
        super().__init__()
        self.head = LinearAsConv(self.head.weight, None)
        for name, layer in list(self.body.named_modules()):
            if isinstance(layer, transformers.Conv1D):
                self.body.set_submodule(name, LinearAsConv(layer.weight.T, layer.bias))

    def inputs_for(self, token: int, position: int) -> Tensors:
        """The app does this work, before each prediction."""
        places = torch.arange(LENGTH)
        return {
            "embedding": (self.body.wte.weight[token] + self.body.wpe.weight[position]).view(1, 1, -1),
            "slot": (places == position).float().view(1, 1, LENGTH, 1),
            "mask": (places > position).float().view(1, 1, 1, LENGTH) * MASKED,
        }

    def write(self, cache: torch.Tensor, new: torch.Tensor, where: torch.Tensor) -> None:
        cache[:] = cache * (1 - where) + new * where

    def forward(self, *inputs: torch.Tensor) -> Any:
        return self.decode(*inputs)


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("output", help="the .mlpackage to write")
    parser.add_argument("--recipes", action="store_true", help="apply the recipes that aneprof check prints")
    options = parser.parse_args()
    step = (StepWithRecipes() if options.recipes else Step()).eval()
    examples = step.inputs_for(token=0, position=0)
    cache = ct.TensorType(shape=step.cache_shape, dtype=np.float16)
    ct.convert(
        torch.jit.trace(step, tuple(examples.values()), check_trace=False),
        inputs=[
            ct.TensorType(name, x.shape, np.float16 if x.is_floating_point() else np.int32)
            for name, x in examples.items()
        ],
        outputs=[ct.TensorType("logits")],
        states=[ct.StateType(cache, name=name) for name in step.caches],
        minimum_deployment_target=ct.target.iOS18,
        skip_model_load=True,
    ).save(options.output)


if __name__ == "__main__":
    with torch.no_grad():
        main()
