"""Converts the sentence encoder all-MiniLM-L6-v2 with eager attention, and writes a few real samples for it.

    pip install "coremltools==9.*" "torch==2.7.*" "transformers==4.52.*"
    python examples/convert_minilm.py raw-minilm.mlpackage

The weights are 90 MB, and come from the Hugging Face Hub.
"""

import argparse
from pathlib import Path

import coremltools as ct
import numpy as np
import torch
import transformers

NAME = "sentence-transformers/all-MiniLM-L6-v2"
TOKENS = 128
SENTENCES = (
    "She repaired the old radio with a paper clip.",
    "Where is the nearest station?",
    "The committee postponed its decision until the spring, after a long and unhappy debate.",
)


class SentenceEncoder(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.bert = transformers.AutoModel.from_pretrained(NAME, attn_implementation="eager")

    def forward(self, ids: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        # The positions and token types are passed in, because with a recent NumPy, coremltools 9.0 raises
        # a TypeError on the ones that BERT would make.
        positions = torch.arange(mask.shape[1])[None]
        tokens = self.bert(ids, mask, torch.zeros_like(positions), positions).last_hidden_state
        kept = mask[..., None].float()
        mean = (tokens * kept).sum(1) / kept.sum(1).clamp(min=1e-9)
        return torch.nn.functional.normalize(mean)


def tokenize(sentence: str) -> tuple[torch.Tensor, torch.Tensor]:
    tokenizer = transformers.AutoTokenizer.from_pretrained(NAME)
    padded = tokenizer(sentence, padding="max_length", max_length=TOKENS, return_tensors="pt")
    return padded.input_ids.int(), padded.attention_mask.int()


def write_samples(encoder: SentenceEncoder, folder: Path) -> None:
    for number, sentence in enumerate(SENTENCES):
        ids, mask = tokenize(sentence)
        (folder / str(number)).mkdir(parents=True, exist_ok=True)
        for name, values in {"ids": ids, "mask": mask, "embedding": encoder(ids, mask)}.items():
            np.save(folder / str(number) / name, values.numpy())


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("output", help="the .mlpackage to write")
    parser.add_argument("--samples", type=Path, help="also write inputs and PyTorch's outputs to this folder")
    parser.add_argument("--ios", type=int, default=18, choices=(16, 17, 18), help="the oldest iOS to support")
    parser.add_argument("--onnx", help="also export the network to this ONNX file, with a fixed length")
    options = parser.parse_args()
    encoder, example = SentenceEncoder().eval(), tokenize(SENTENCES[0])
    shape = (1, ct.RangeDim(1, 512, default=TOKENS))
    ct.convert(
        torch.jit.trace(encoder, example, check_trace=False),
        inputs=[ct.TensorType(name, shape, np.int32) for name in ("ids", "mask")],
        outputs=[ct.TensorType("embedding")],
        minimum_deployment_target=ct.target[f"iOS{options.ios}"],
        skip_model_load=True,
    ).save(options.output)
    if options.samples:
        write_samples(encoder, options.samples)
    if options.onnx:
        torch.onnx.export(
            encoder, example, options.onnx, input_names=["ids", "mask"], output_names=["embedding"]
        )


if __name__ == "__main__":
    with torch.no_grad():
        main()
