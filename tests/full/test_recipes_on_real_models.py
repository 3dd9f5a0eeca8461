"""Two public networks reach the Neural Engine by following only the recipes that a check prints."""

import copy

import coremltools as ct
import numpy as np
import pytest
import torch
import torch.nn.functional as F
import transformers
from torch import nn

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
GPT = "distilbert/distilgpt2"
TEXT = "She repaired the old radio with a paper clip."
TOKENS = 128


@pytest.fixture(autouse=True)
def no_gradients():
    with torch.no_grad():
        yield


class Advice:
    """The recipes that have been printed so far. No other recipe can be called."""

    def __init__(self):
        self.names = set()
        self.code = {"torch": torch, "nn": nn, "F": F, "np": np, "ct": ct}

    def learn(self, check):
        """Returns whether the check printed a recipe that is new."""
        known = len(self.names)
        for finding in check["findings"]:
            for recipe in finding.get("recipes", []):
                exec(recipe["code"], self.code)
                self.names.add(recipe["name"])
        return len(self.names) > known

    def __contains__(self, name):
        return name in self.names

    def __getattr__(self, name):
        return self.code[name]


def converted(build, advice, path):
    network, examples, options = build(advice)
    traced = torch.jit.trace(network.eval(), tuple(examples.values()), check_trace=False)
    ct.convert(traced, minimum_deployment_target=ct.target.iOS18, skip_model_load=True, **options).save(path)
    return network


def assert_promises_are_kept(daemon, folder, build, first_check):
    """Cures each cause of the first model alone, or with those that it needs, and checks its promise."""
    reasons = daemon.predict(folder / "round-0.mlpackage")["reasons"]
    promising = [
        one
        for one in reasons
        if one.get("ane_cost_percent_if_fixed") is not None
        and one["code"] in {finding["code"] for finding in first_check["findings"]}
    ]
    for reason in promising:
        together = reason.get("together")
        codes = set(together["causes"]) if together else {reason["code"]}
        promised = together["ane_cost_percent"] if together else reason["ane_cost_percent_if_fixed"]
        advice, path = Advice(), folder / f"without-{reason['code']}.mlpackage"
        advice.learn({"findings": [one for one in first_check["findings"] if one["code"] in codes]})
        converted(build, advice, path)
        got = daemon.predict(path)["placement"]["by_cost"]["ane"]
        print(f"\nCuring {sorted(codes)} promised {promised:.2f}%, and gave {got:.2f}%.")
        assert got >= promised - 0.5
    return len(promising)


def follow_advice(daemon, folder, build):
    """Rebuilds a model until its check has nothing new to say. Returns the last network and every check."""
    advice, checks = Advice(), []
    while not checks or advice.learn(checks[-1]):
        path = folder / f"round-{len(checks)}.mlpackage"
        network = converted(build, advice, path)
        checks.append(daemon.cli_json("model-check", "check", path, "--graph-only"))
        printed = {
            one["code"]: [recipe["name"] for recipe in one.get("recipes", [])]
            for one in checks[-1]["findings"]
        }
        print(f"\n{checks[-1]['ane_percent']:.2f}% of the cost is on the ANE. Findings: {printed}")
    return network, checks


def assert_cured(checks):
    assert "ane" in {finding["kind"] for finding in checks[0]["findings"]}
    assert checks[-1]["ane_percent"] >= 99
    assert checks[-1]["findings"] == []


def declared(examples, shape=None):
    return [
        ct.TensorType(name, shape or x.shape, np.float16 if x.is_floating_point() else np.int32)
        for name, x in examples.items()
    ]


class Encoder(nn.Module):
    def __init__(self):
        super().__init__()
        self.bert = transformers.AutoModel.from_pretrained(MINILM)

    def forward(self, ids, mask):
        # With a recent NumPy, coremltools 9.0 cannot convert the slice by which BERT makes these itself.
        places = torch.arange(mask.shape[1])[None]
        return self.bert(ids, mask, torch.zeros_like(places), places).last_hidden_state


def test_minilm_with_a_flexible_length_reaches_the_ane(daemon, tmp_path):
    encoder = Encoder().eval()
    tokenizer = transformers.AutoTokenizer.from_pretrained(MINILM)
    padded = tokenizer(TEXT, padding="max_length", max_length=TOKENS, return_tensors="pt")
    examples = {"ids": padded.input_ids, "mask": padded.attention_mask}

    def build(advice):
        flexible = declared(examples, (1, ct.RangeDim(1, 512, default=TOKENS)))
        inputs = advice.fixed_inputs(examples) if "fixed_shapes" in advice else flexible
        return encoder, examples, {"inputs": inputs}

    network, checks = follow_advice(daemon, tmp_path, build)

    assert_cured(checks)
    expected = encoder.bert(**tokenizer(TEXT, return_tensors="pt")).last_hidden_state
    torch.testing.assert_close(network(**examples)[:, : expected.shape[1]], expected, atol=1e-4, rtol=1e-4)


class Step(nn.Module):
    """One token through DistilGPT2, with its cache as states, and the changes that have been advised."""

    def __init__(self, gpt, advice):
        super().__init__()
        gpt = copy.deepcopy(gpt)
        self.body, self.head, self.advice = gpt.transformer, gpt.lm_head, advice
        self.heads = gpt.config.n_head
        self.cache_shape = (1, self.heads, TOKENS, gpt.config.n_embd // self.heads)
        self.cache_names = [
            f"{kind}_{layer}" for layer in range(len(self.body.h)) for kind in ("keys", "values")
        ]
        for name in self.cache_names:
            self.register_buffer(name, torch.zeros(self.cache_shape))
        if "linear_as_conv" in advice:
            self.head = advice.LinearAsConv(self.head.weight, None)
            for name, layer in list(self.body.named_modules()):
                if isinstance(layer, transformers.Conv1D):
                    self.body.set_submodule(name, advice.LinearAsConv(layer.weight.T, layer.bias))

    def inputs_for(self, token, position):
        token = torch.tensor([[token]])
        if "lookup_outside" in self.advice:
            token = self.advice.look_up(self.body.wte, token)
        if "position_inputs" in self.advice:
            return {"token": token} | self.advice.position_inputs(position, self.body.wpe, TOKENS)
        inputs = {"token": token, "position": torch.tensor([position])}
        if "lookup_outside" in self.advice:
            inputs["place"] = self.advice.look_up(self.body.wpe, inputs["position"])
        return inputs

    def remember(self, name, new, where):
        cache = getattr(self, name)
        if "position_inputs" in self.advice:
            self.advice.write_cache(cache, new, where)
        else:
            cache[:, :, where[0] : where[0] + 1] = new
        return getattr(self, name)

    def forward(self, token, *position):
        if "position_inputs" in self.advice:
            place, where, mask = position
        else:
            where = position[0]
            place = position[1] if "lookup_outside" in self.advice else self.body.wpe(where)
            mask = (torch.arange(TOKENS) > where).float().view(1, 1, 1, -1) * -1e4
        x = (token if "lookup_outside" in self.advice else self.body.wte(token)) + place
        for layer, block in enumerate(self.body.h):
            parts = block.attn.c_attn(block.ln_1(x)).chunk(3, dim=-1)
            query, key, value = (part.reshape(1, self.heads, 1, -1) for part in parts)
            keys = self.remember(f"keys_{layer}", key, where)
            values = self.remember(f"values_{layer}", value, where)
            attended = F.scaled_dot_product_attention(query, keys, values, mask)
            x = x + block.attn.c_proj(attended.reshape(1, 1, -1))
            x = x + block.mlp(block.ln_2(x))
        return self.head(self.body.ln_f(x))


def test_a_stateful_distilgpt2_step_reaches_the_ane(daemon, tmp_path):
    gpt = transformers.AutoModelForCausalLM.from_pretrained(GPT).eval()
    ids = transformers.AutoTokenizer.from_pretrained(GPT)(TEXT).input_ids

    def build(advice):
        network = Step(gpt, advice)
        examples = network.inputs_for(ids[0], 0)
        cache = ct.TensorType(shape=network.cache_shape, dtype=np.float16)
        states = [ct.StateType(cache, name=name) for name in network.cache_names]
        return network, examples, {"inputs": declared(examples), "states": states}

    network, checks = follow_advice(daemon, tmp_path, build)

    assert_cured(checks)
    assert assert_promises_are_kept(daemon, tmp_path, build, checks[0]) > 0
    steps = [network(*network.inputs_for(token, place).values()) for place, token in enumerate(ids)]
    torch.testing.assert_close(torch.cat(steps, 1), gpt(torch.tensor([ids])).logits, atol=1e-3, rtol=1e-4)
