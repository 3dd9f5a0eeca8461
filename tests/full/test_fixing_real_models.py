"""Stock conversions of public networks reach the ANE in one command, and stay as close to PyTorch."""

import coremltools as ct
import numpy as np
import pytest
import timm
import torch
import transformers
from fix.fixing import fix, kept
from harness import Daemon, only_measurement
from python_tools import with_coremltools
from sample_models.model_builders import npy_bytes

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
TOKENS = 128


class Calling(torch.nn.Module):
    def __init__(self, network, call):
        super().__init__()
        self.network, self.call = network, call

    def forward(self, *inputs):
        return self.call(self.network, *inputs)


def minilm():
    def encode(bert, ids, mask):
        # With a recent NumPy, coremltools 9.0 cannot convert the slice by which BERT makes these itself.
        places = torch.arange(mask.shape[1])[None]
        return bert(ids, mask, torch.zeros_like(places), places).last_hidden_state

    tokenizer = transformers.AutoTokenizer.from_pretrained(MINILM)
    text = tokenizer(
        "She repaired the old radio.", padding="max_length", max_length=TOKENS, return_tensors="pt"
    )
    return Calling(transformers.AutoModel.from_pretrained(MINILM), encode), {
        "ids": text.input_ids,
        "mask": text.attention_mask,
    }


def resnet():
    return timm.create_model("resnet18.a1_in1k", pretrained=True), {"x": torch.rand(1, 3, 224, 224)}


def vit():
    network = transformers.AutoModelForImageClassification.from_pretrained("google/vit-base-patch16-224")
    return Calling(network, lambda net, x: net(x).logits), {"x": torch.rand(1, 3, 224, 224)}


def whisper():
    encoder = transformers.WhisperModel.from_pretrained("openai/whisper-tiny").encoder
    return Calling(encoder, lambda net, x: net(x).last_hidden_state), {"x": torch.rand(1, 80, 3000) * 2 - 1}


class KeywordSpotter(torch.nn.Module):
    """It has the layers of the example model, which is written in MIL and so has no PyTorch form."""

    def __init__(self):
        super().__init__()
        self.convs = torch.nn.ModuleList(
            torch.nn.Conv1d(inputs, outputs, 5, stride, padding=2)
            for inputs, outputs, stride in [(40, 64, 2), (64, 96, 1), (96, 96, 1)]
        )
        self.lstm, self.scores = torch.nn.LSTM(96, 96), torch.nn.Linear(96, 12)
        # PyTorch's own weights are so small that every input would give nearly the same probabilities.
        for weight in self.parameters():
            torch.nn.init.normal_(weight, std=weight[0].numel() ** -0.5)

    def forward(self, x):
        for conv in self.convs:
            x = conv(x).relu()
        return self.scores(self.lstm(x.permute(2, 0, 1))[1][0][0]).softmax(-1)


def keyword_spotter():
    return KeywordSpotter(), {"x": torch.randn(1, 40, 100)}


def snr_against(daemon, path, inputs, expected):
    """With every float16 value rounded, as a device would."""
    sample = {
        "inputs": {name: daemon.put_blob(npy_bytes(values)) for name, values in inputs.items()},
        "outputs": {"y": daemon.put_blob(npy_bytes(expected))},
    }
    job = daemon.profile(path, dataset=[sample], cold=False, iterations=1)
    return only_measurement(job)["accuracy"]["outputs"][0]["snr_db"]


@pytest.fixture
def daemon(tmp_path):
    daemon = Daemon(tmp_path / "daemon", environment=with_coremltools())
    yield daemon
    daemon.stop()


@pytest.mark.parametrize(
    ("make", "precision"),
    [
        (minilm, "float16"),
        (minilm, "float32"),
        (resnet, "float32"),
        (vit, "float16"),
        (whisper, "float16"),
        (keyword_spotter, "float16"),
    ],
)
@torch.no_grad()
def test_a_stock_conversion_reaches_the_ane(daemon, tmp_path, make, precision):
    torch.manual_seed(0)
    network, examples = make()
    traced = torch.jit.trace(network.eval(), tuple(examples.values()), check_trace=False)
    inputs = {
        name: x.numpy().astype(np.float32 if x.is_floating_point() else np.int32)
        for name, x in examples.items()
    }
    shape = (1, ct.RangeDim(1, 512)) if make is minilm else None
    for one in {precision, "float16"}:
        declared = [ct.TensorType(name, shape or x.shape, x.dtype.type) for name, x in inputs.items()]
        options = {
            "inputs": declared,
            "outputs": [ct.TensorType("y")],
            "compute_precision": ct.precision(one),
        }
        ct.convert(traced, skip_model_load=True, **options).save(str(tmp_path / f"{one}.mlpackage"))
    original, output = tmp_path / f"{precision}.mlpackage", tmp_path / "fixed.mlpackage"
    report = fix(daemon, original, output, *([f"--shape=ids=1,{TOKENS}"] if shape else []))

    expected = network(*examples.values()).numpy()
    result = output if output.exists() else original
    ours, plain = (
        snr_against(daemon, path, inputs, expected) for path in (result, tmp_path / "float16.mlpackage")
    )
    before, after = (report[side]["ane_percent"] for side in ("before", "after"))
    print(
        f"\n{make.__name__} in {precision}: {kept(report)}, {before:.1f}% to {after:.1f}%. "
        f"{ours} dB, and in plain float16 {plain} dB"
    )
    assert after >= 95
    assert report["after"]["findings"] == []
    assert plain is None or ours >= plain - 1
    assert ours >= 30
