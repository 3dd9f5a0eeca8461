"""Holds each message in core/engines/objc/selectors.hpp against Apple's own declarations."""

import csv
import re
import subprocess

import pytest
from harness import PROGRAMS, ROOT

SUPERCLASSES = {"NSMutableArray": "NSArray", "NSMutableDictionary": "NSDictionary"}
# Apple's table leaves out the root class. These are from the runtime's <objc/NSObject.h>.
ROOT_METHODS = {
    ("+", "alloc", "@", ""),
    ("+", "new", "@", ""),
    ("-", "retain", "@", ""),
    ("-", "release", "v", ""),
    ("-", "isKindOfClass:", "B", "#"),
    ("-", "respondsToSelector:", "B", ":"),
}
# For each private method, its types, and the words of the fact sheet that give its name and those types.
PRIVATE = {
    (
        "MLModelConfiguration",
        "-",
        "setProfilingOptions:",
        "v",
        "q",
    ): "call `{name}` with 1 (argument `q`, returns void)",
    ("MLDelegateModel", "-", "program", "@", ""): "is an `{owner}`.\n3. `-{name}` returns the `MLE5Engine`",
    ("MLE5Engine", "-", "programLibrary", "@", ""): "`-{name}` returns an `MLE5ProgramLibrary`",
    (
        "MLE5ProgramLibrary",
        "-",
        "segmentationAnalyticsAndReturnError:",
        "@",
        "^@",
    ): "an `{owner}`.\n5. `-{name}` (`NSError **`, may be NULL) returns an NSDictionary",
}

IN_MEMORY = "_ANEInMemoryModel"
STEP = (
    "`compileWithQoS:options:error:`, `loadWithQoS:options:error:` | "
    "**unsigned int**, NSDictionary, NSError**; BOOL"
)
GETTERS = "`hexStringIdentifier`, `localModelPath`, `sharedConnection` | objects"
CACHE = "`compiledModelExists`; `purgeCompiledModel` | BOOL; void"
REAL_TIME = (
    "`{owner}` | `+sharedConnection`; `beginRealTimeTask`, `endRealTimeTask` | the last two return BOOL"
)
REQUEST = "requestWithInputs:inputIndices:outputs:outputIndices:weightsBuffer:perfStats:procedureIndex:"
PRIVATE |= {
    (
        "_ANEInMemoryModelDescriptor",
        "+",
        "modelWithMILText:weights:optionsPlist:",
        "@",
        "@ @ @",
    ): "`{owner}` | `+{name}` | NSData, NSDictionary",
    (IN_MEMORY, "+", "inMemoryModelWithDescriptor:", "@", "@"): "`{owner}` | `+{name}` | object",
    (IN_MEMORY, "-", "hexStringIdentifier", "@", ""): GETTERS,
    (IN_MEMORY, "-", "localModelPath", "@", ""): GETTERS,
    (IN_MEMORY, "-", "sharedConnection", "@", ""): GETTERS,
    (IN_MEMORY, "-", "compiledModelExists", "B", ""): CACHE,
    (IN_MEMORY, "-", "purgeCompiledModel", "v", ""): CACHE,
    (IN_MEMORY, "-", "compileWithQoS:options:error:", "B", "I @ ^@"): STEP,
    (IN_MEMORY, "-", "loadWithQoS:options:error:", "B", "I @ ^@"): STEP,
    (
        IN_MEMORY,
        "-",
        "evaluateWithQoS:options:request:error:",
        "B",
        "I @ @ ^@",
    ): "`{name}` | unsigned int, NSDictionary, request, NSError**; BOOL",
    (IN_MEMORY, "-", "unloadWithQoS:error:", "B", "I ^@"): "`{name}` | unsigned int, NSError**; BOOL",
    (
        "_ANEIOSurfaceObject",
        "+",
        "objectWithIOSurface:",
        "@",
        "^{__IOSurface=}",
    ): "`{owner}` | `+{name}` | IOSurfaceRef",
    ("_ANERequest", "+", REQUEST, "@", "@ @ @ @ @ @ @"): "`{owner}` | `+{name}` | seven objects",
    ("_ANEClient", "-", "beginRealTimeTask", "B", ""): REAL_TIME,
    ("_ANEClient", "-", "endRealTimeTask", "B", ""): REAL_TIME,
}


def normal(method):
    """A class is an object, and Apple's table does not say what a plain pointer points to."""
    *start, result, arguments = method
    return (*start, *(re.sub(r"\^[v{]\S*", "^", types).replace("#", "@") for types in (result, arguments)))


@pytest.fixture(scope="module")
def sent():
    lines = subprocess.check_output([PROGRAMS / "list-selectors"], text=True).splitlines()
    return [tuple(line.split("\t")) for line in lines]


@pytest.fixture(scope="module")
def is_declared(shared):
    with (shared / "apple/selectors.tsv").open() as table:
        public = {normal(row[1:]) for row in csv.reader(table, delimiter="\t")}
    classes = {"NSObject"} | {method[0] for method in public}
    public |= {normal((owner, *method)) for owner in classes for method in ROOT_METHODS}
    facts = (shared / "apple/api.md").read_text()

    def check(method):
        owner, _, name, *_ = method
        if method in PRIVATE:
            return PRIVATE[method].format(owner=owner, name=name) in facts
        return any(normal((one, *method[1:])) in public for one in (owner, SUPERCLASSES.get(owner)))

    return check


def test_every_message_is_one_that_apple_declares(sent, is_declared):
    assert set(PRIVATE) <= set(sent)
    assert [method for method in sent if not is_declared(method)] == []


def test_any_one_mistake_in_any_message_would_be_caught(sent, is_declared):
    for owner, kind, name, result, arguments in sent:
        mistakes = [
            (owner + "s", kind, name, result, arguments),
            (owner, kind, name[0] + name, result, arguments),
            (owner, kind, name, "f", arguments),
            (owner, kind, name, result, f"{arguments} q".strip()),
        ]
        assert [mistake for mistake in mistakes if is_declared(mistake)] == []


def test_no_message_is_declared_outside_the_table(sent):
    table = ROOT / "core/engines/objc/selectors.hpp"
    assert len(sent) == table.read_text().count("inline const ")
    declaring = [
        file
        for file in (ROOT / "core").rglob("*pp")
        if re.search(r"Method<.*> +\w+[{(]\"|sel_registerName", file.read_text())
    ]
    assert sorted(declaring) == [table.with_name("method.cpp"), table]
