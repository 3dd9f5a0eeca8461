"""A public network and its usual compressions, ranked against PyTorch."""

import aneprof
import coremltools as ct
import numpy as np
import torch
import transformers
from coremltools.optimize import coreml as optimize

NAME = "sentence-transformers/all-MiniLM-L6-v2"
TOKENS = 32
TEXTS = [
    "The train to the coast leaves at nine.",
    "She repaired the old radio with a paper clip and some patience.",
    "Rain is likely tomorrow.",
    "A smaller model is no use if its answers are wrong, however quickly it gives them.",
]


class Embedder(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.bert = transformers.AutoModel.from_pretrained(NAME)

    def forward(self, ids, mask):
        hidden = self.bert(ids, mask, torch.zeros_like(ids), torch.arange(TOKENS)[None]).last_hidden_state
        return (hidden * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)


def test_minilm_s_compressions_are_ranked_and_the_destroyed_ones_fail(daemon):
    network = Embedder().eval()
    tokens = transformers.AutoTokenizer.from_pretrained(NAME)(
        TEXTS, padding="max_length", max_length=TOKENS, return_tensors="pt"
    )
    samples = [
        {"ids": ids[None], "mask": mask[None]}
        for ids, mask in zip(tokens.input_ids, tokens.attention_mask, strict=True)
    ]
    with torch.no_grad():
        traced = torch.jit.trace(network, tuple(samples[0].values()), check_trace=False)
    inputs = [ct.TensorType(name, (1, TOKENS), np.int32) for name in samples[0]]
    float16 = ct.convert(
        traced,
        inputs=inputs,
        outputs=[ct.TensorType("embedding")],
        minimum_deployment_target=ct.target.iOS18,
        skip_model_load=True,
    )
    int8 = optimize.linear_quantize_weights(
        float16, optimize.OptimizationConfig(optimize.OpLinearQuantizerConfig())
    )
    palettes = [
        optimize.palettize_weights(
            float16, optimize.OptimizationConfig(optimize.OpPalettizerConfig(mode="uniform", nbits=bits))
        )
        for bits in (6, 4)
    ]

    result = aneprof.compare(
        float16, int8, *palettes, reference=network, dataset=samples, url=daemon.url, budget_s=0.1
    )

    print(f"\n{result}")
    assert [one.model.name for one in result.variants] == [
        "model (quantized 8-bit)",
        "model (palettized 6-bit)",
        "model (palettized 4-bit)",
    ]
    assert result.original.cosine > 0.999
    assert [{gate.name for gate in one.gates} & {"outputs", "accuracy"} for one in result.variants] == [
        set(),
        {"outputs", "accuracy"},
        {"outputs", "accuracy"},
    ]
    assert all(one.most_hurt for one in result.variants)
