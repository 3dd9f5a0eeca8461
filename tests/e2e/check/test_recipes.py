"""Every recipe computes what the plain form does, converts, and cures its fault without causing another."""

import json
import re
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
import torch
from harness import ROOT
from recipe_book import LINKS, PRINTED, convert, faults_of, saved
from recipe_cases import CASES, CAUSES, CLIFFS, OVERFLOWS, RULES, SINES
from recipe_cases_of_rules import IN_A_RUN, IN_THE_GRAPH

# No PyTorch code, option of ct.convert or utility of coremltools cures these.
WITHOUT_A_RECIPE = {
    # The file is damaged or incomplete, and must be saved or downloaded again.
    "weights_unreadable",
    # Another program wrote the op wrongly. coremltools demands every argument, and infers every result.
    "argument_missing",
    "declared_shape_wrong",
    "declared_type_wrong",
    # Another program wrote the op, since coremltools makes no `resize` from PyTorch.
    "resize_shape_with_zero",
}


def name_of(case):
    return case.recipe


def convert_together(cases, path, is_cured):
    """Puts the cases side by side in one model, since each conversion takes long. Returns its inputs too."""
    forms = [case.form(is_cured) for case in cases]

    def run_all(*inputs):
        remaining, outputs = iter(inputs), []
        for function, examples in forms:
            result = function(*islice(remaining, len(examples)))
            outputs += result if isinstance(result, list) else [result]
        return tuple(outputs)

    inputs = [x.clone() for _, examples in forms for x in examples]
    return saved(convert(run_all, inputs), path), inputs


def findings_of_a_run(daemon, path, inputs, status=0):
    flags = []
    for index, x in enumerate(inputs):
        file = path.with_name(f"{path.stem}-{index}.npy")
        np.save(file, x.numpy().astype(np.float16))
        flags += ["--input", f"x{index}={file}"]
    check = daemon.cli_json("model-check", "check", path, *flags, status=status)
    assert check["samples"] > 0
    return {finding["code"] for finding in check["findings"]}


def test_every_recipe_is_linked_and_every_link_has_its_recipe():
    assert set(LINKS) == set(PRINTED)


def test_every_recipe_is_tried():
    tried = {case.recipe for case in CASES + IN_THE_GRAPH + IN_A_RUN}
    for file in Path(__file__).parent.glob("test_recipes_of_*.py"):
        tried |= set(re.findall(r'recipe\("(\w+)"\)', file.read_text()))
    assert tried == set(PRINTED)


def test_every_rule_has_a_recipe_unless_its_cure_is_to_get_the_model_again():
    codes = {
        rule["code"]
        for file in (ROOT / "core/check").glob("*/rules.json")
        for rule in json.loads(file.read_text())
        if not rule.get("recipes")
    }
    assert codes == WITHOUT_A_RECIPE


def test_every_recipe_is_short_enough_to_print():
    for name, code in PRINTED.items():
        lines = code.splitlines()
        assert 3 <= len(lines) <= 15, name
        assert max(map(len, lines)) < 90, name


@pytest.mark.parametrize("case", CASES + IN_THE_GRAPH + IN_A_RUN, ids=name_of)
def test_a_recipe_computes_what_the_plain_form_does(case):
    function, inputs = case.form(is_cured=True)
    got = function(*inputs)

    whole = torch.cat(got, -1) if isinstance(got, list) else got
    torch.testing.assert_close(whole, case.plain(*case.inputs), atol=1e-4, rtol=1e-4)


@pytest.fixture(scope="module")
def advice_for_plain_forms(module_daemon, tmp_path_factory):
    """The recipes that are printed for each finding and cause, and for each op type of a cause."""
    advice = {}
    # A model that will not load has no causes, so those get a model of their own.
    for group in (CAUSES, RULES):
        cases = [case for case in group if case.fault]
        path, _ = convert_together(cases, tmp_path_factory.mktemp("plain") / "model", is_cured=False)
        prediction = module_daemon.predict(path)
        for fault in prediction["reasons"] + prediction["findings"]:
            printed = {one["name"]: one["code"] for one in fault.get("recipes", [])}
            for key in [fault["code"], *fault.get("op_types", [])]:
                advice.setdefault(key, {}).update(printed)
    return advice


@pytest.mark.parametrize("case", [case for case in CAUSES + RULES if case.fault], ids=name_of)
def test_the_fault_of_a_plain_form_comes_with_its_recipe(advice_for_plain_forms, case):
    assert advice_for_plain_forms[case.fault].get(case.recipe) == PRINTED[case.recipe]


@pytest.mark.parametrize("cases", [CAUSES, RULES], ids=["causes", "rules"])
def test_the_cured_forms_have_no_fault_of_any_kind(module_daemon, tmp_path, cases):
    path, _ = convert_together(cases, tmp_path / "cured", is_cured=True)

    assert faults_of(module_daemon, path) == set()


def test_sines_that_are_passed_in_suit_a_chip_that_lacks_them(module_daemon, tmp_path):
    plain, _ = convert_together([SINES], tmp_path / "plain", is_cured=False)
    cured, _ = convert_together([SINES], tmp_path / "cured", is_cured=True)

    assert faults_of(module_daemon, plain, chip="m2") == {"not_on_this_chip"}
    assert faults_of(module_daemon, cured, chip="m2") == set()


def test_the_plain_forms_go_over_the_ane_s_cliffs(module_daemon, tmp_path):
    found = findings_of_a_run(module_daemon, *convert_together(CLIFFS, tmp_path / "plain", is_cured=False))

    for case in CLIFFS:
        assert case.fault in found & LINKS[case.recipe]


@pytest.mark.parametrize("case", OVERFLOWS, ids=name_of)
def test_a_plain_form_overflows(module_daemon, tmp_path, case):
    path, inputs = convert_together([case], tmp_path / "plain", is_cured=False)

    assert case.fault in findings_of_a_run(module_daemon, path, inputs, status=3) & LINKS[case.recipe]


def test_the_cured_forms_run_in_float16_on_the_values_that_broke_the_plain_ones(module_daemon, tmp_path):
    numeric = [case for case in RULES if case.recipe.startswith(("finite_", "guarded_", "scale_", "stable_"))]
    path, inputs = convert_together(numeric + CLIFFS + OVERFLOWS, tmp_path / "cured", is_cured=True)

    assert findings_of_a_run(module_daemon, path, inputs) == set()
    assert faults_of(module_daemon, path) == set()
