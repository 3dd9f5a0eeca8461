"""Public networks, converted by coremltools and compared with PyTorch."""

import coremltools as ct
import numpy as np
import pytest
import timm
import torch
import transformers
from coremltools.optimize import coreml as optimize
from harness import QUICK_FLAGS, only_measurement
from sample_models.model_builders import run_on, snr_db

LEAST_SNR_DB = {"float32": 60, "float16": 30}

pytestmark = pytest.mark.parametrize("precision", LEAST_SNR_DB)


@pytest.fixture(autouse=True)
def seeded_and_without_gradients():
    torch.manual_seed(0)
    with torch.no_grad():
        yield


def convert(module, examples, precision, **options):
    return ct.convert(
        torch.jit.trace(module.eval(), examples, check_trace=False),
        compute_precision=ct.precision(precision),
        minimum_deployment_target=ct.target.iOS18,
        skip_model_load=True,
        **options,
    )


def saved(model, folder):
    model.save(str(folder / "model.mlpackage"))
    return folder / "model.mlpackage"


def check(what, precision, actual, expected):
    ratio = snr_db(actual, expected.numpy())
    print(f"\n{what}, {precision}: {ratio:.1f} dB")
    assert ratio >= LEAST_SNR_DB[precision]


class Calling(torch.nn.Module):
    """Gives the tracer a module with plain tensors in and out."""

    def __init__(self, network, call):
        super().__init__()
        self.network, self.call = network, call

    def forward(self, *inputs):
        return self.call(self.network, *inputs)


def test_resnet_as_an_image_classifier(daemon, tmp_path, precision):
    network = Calling(
        timm.create_model("resnet18.a1_in1k", pretrained=True), lambda net, x: net(x).softmax(1)
    ).eval()
    pixels = (
        torch.nn.functional.interpolate(torch.rand(1, 3, 14, 14), size=224, mode="bilinear").mul(255).round()
    )
    normalised = pixels / 57.6 - torch.tensor([2.1, 2.0, 1.8]).view(3, 1, 1)
    image = ct.ImageType("image", pixels.shape, scale=1 / 57.6, bias=[-2.1, -2.0, -1.8])
    labels = ct.ClassifierConfig([f"class {number}" for number in range(1000)])
    path = saved(convert(network, normalised, precision, inputs=[image], classifier_config=labels), tmp_path)

    outputs, expected = run_on(daemon, path, {"image": pixels.byte().numpy()}), network(normalised)[0]
    check("ResNet-18", precision, outputs["classLabel_probs"], expected)
    assert outputs["classLabel"] == expected.argmax().item()


def test_minilm_at_each_enumerated_shape(daemon, tmp_path, precision):
    bert = transformers.AutoModel.from_pretrained(
        "sentence-transformers/all-MiniLM-L6-v2", attn_implementation="eager"
    )
    network = Calling(
        bert, lambda net, ids, mask: net(ids, mask, torch.zeros_like(ids)).last_hidden_state
    ).eval()
    shapes = [(1, 16), (1, 64), (1, 128)]
    examples = [
        (torch.randint(1000, 30000, shape), (torch.arange(shape[1]) < shape[1] - 5)[None].long())
        for shape in shapes
    ]
    inputs = [ct.TensorType(name, ct.EnumeratedShapes(shapes), np.int32) for name in ("ids", "mask")]
    path = saved(
        convert(network, examples[0], precision, inputs=inputs, outputs=[ct.TensorType("hidden")]), tmp_path
    )

    for ids, mask in examples:
        outputs = run_on(daemon, path, {"ids": ids.numpy(), "mask": mask.numpy()})
        check(f"MiniLM, {ids.numel()} tokens", precision, outputs["hidden"], network(ids, mask))
    for job in daemon.cli_json("job-list", "profile", path, "--all-shapes", *QUICK_FLAGS)["jobs"]:
        assert [(one["role"], one["range"]) for one in only_measurement(job)["inputs"]] == [
            ("indices", [0, 30521]),
            ("mask", [1, 1]),
        ]


def test_whisper_s_encoder_with_4_bit_weights(daemon, tmp_path, precision):
    encoder = transformers.WhisperModel.from_pretrained("openai/whisper-tiny").encoder
    network, mel = (
        Calling(encoder, lambda net, mel: net(mel).last_hidden_state).eval(),
        torch.randn(1, 80, 3000) / 2,
    )
    dense = convert(
        network, mel, precision, inputs=[ct.TensorType("mel", mel.shape)], outputs=[ct.TensorType("hidden")]
    )
    four_bits = optimize.OpLinearQuantizerConfig(dtype="int4", granularity="per_block", block_size=16)
    small = optimize.linear_quantize_weights(
        dense, optimize.OptimizationConfig(op_type_configs={"linear": four_bits, "conv": four_bits})
    )
    path = saved(small, tmp_path)

    # coremltools decompresses the weights, and PyTorch takes them in place of its own.
    weights = optimize.get_weights_metadata(optimize.decompress_weights(small))
    layers = {
        name: layer
        for name, layer in network.named_modules()
        if isinstance(layer, torch.nn.Linear | torch.nn.Conv1d)
    }
    for name, layer in layers.items():
        (values,) = (
            one.val for key, one in weights.items() if key.startswith(f"{name}.weight".replace(".", "_"))
        )
        layer.weight.copy_(torch.from_numpy(values.astype(np.float32)))
    assert daemon.add_model(path)["op_counts"]["constexpr_blockwise_shift_scale"] == len(layers)
    check("Whisper's encoder", precision, run_on(daemon, path, {"mel": mel.numpy()})["hidden"], network(mel))


class CachedDecoder(torch.nn.Module):
    """Each prediction reads the next token, and keeps its place, its keys and its values as state."""

    def __init__(self, gpt, length):
        super().__init__()
        self.gpt = gpt
        self.shape = shape = (
            gpt.config.n_layer,
            gpt.config.n_head,
            length,
            gpt.config.n_embd // gpt.config.n_head,
        )
        self.register_buffer("keys", torch.zeros(shape))
        self.register_buffer("values", torch.zeros(shape))
        self.register_buffer("place", torch.zeros(1))

    def forward(self, tokens):
        body, (_, heads, length, width) = self.gpt.transformer, self.shape
        place = self.place.int()
        begin = place[0]
        hidden = body.wte(tokens[place]) + body.wpe(place)
        mask = (torch.arange(length) > place).float()[None] * -1e4
        for layer, block in enumerate(body.h):
            query, key, value = block.attn.c_attn(block.ln_1(hidden)).view(3, heads, 1, width)
            self.keys[layer, :, begin : begin + 1] = key
            self.values[layer, :, begin : begin + 1] = value
            attended = torch.nn.functional.scaled_dot_product_attention(
                query, self.keys[layer], self.values[layer], mask
            )
            hidden = hidden + block.attn.c_proj(attended.reshape(1, -1))
            hidden = hidden + block.mlp(block.ln_2(hidden))
        self.place.add_(1)
        return self.gpt.lm_head(body.ln_f(hidden))


def test_distilgpt2_with_a_stateful_cache_over_several_steps(daemon, tmp_path, precision):
    gpt = transformers.AutoModelForCausalLM.from_pretrained("distilbert/distilgpt2").eval()
    tokens = torch.randint(0, 5000, (16,))
    decoder = CachedDecoder(gpt, len(tokens))
    states = [
        ct.StateType(ct.TensorType(shape=buffer.shape, dtype=np.float16), name)
        for name, buffer in decoder.named_buffers(recurse=False)
    ]
    inputs = [ct.TensorType("tokens", tokens.shape, np.int32)]
    path = saved(
        convert(decoder, tokens, precision, inputs=inputs, states=states, outputs=[ct.TensorType("logits")]),
        tmp_path,
    )

    # The stock model sees the whole text at once, with no cache.
    expected = gpt(tokens[None]).logits[0]
    for steps in (2, 5, 12):
        outputs = run_on(daemon, path, {"tokens": tokens.numpy()}, iterations=steps - 1)
        check(f"DistilGPT2, step {steps}", precision, outputs["logits"][0], expected[steps - 1])
