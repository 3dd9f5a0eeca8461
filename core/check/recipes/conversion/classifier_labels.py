import coremltools as ct
import torch


def classifier_config(text: str, scores: torch.Tensor) -> ct.ClassifierConfig:
    # The text has a label on each line, and scores is the output for one input.
    labels = [line.strip() for line in text.splitlines() if line.strip()]
    if len(labels) != scores.numel():
        raise ValueError(f"There are {len(labels)} labels for {scores.numel()} scores.")
    return ct.ClassifierConfig(labels)
