"""What the tests of the Python client share."""

import os
import traceback
from xml.etree import ElementTree

import aneprof
import numpy as np
import pytest
from coremltools.converters.mil import Builder
from harness import QUICK, ROOT
from sample_models import coreml_models

QUICK_PAIRS = {name: value for name, value in QUICK.items() if name != "launches"} | {"pairs": 2}


def raised(kind, call, *arguments, **options):
    """The error, which must be one line with no other exception behind it."""
    with pytest.raises(kind) as caught:
        call(*arguments, **options)
    error = caught.value
    assert isinstance(error, aneprof.AneprofError)
    assert str(error).isprintable()
    assert "".join(traceback.format_exception(error)).count("Traceback") == 1
    return error


def views(result):
    """The words of the table and of the HTML, which must be well formed."""
    texts = str(result), " ".join(ElementTree.fromstring(result._repr_html_()).itertext())
    return [" ".join(text.split()) for text in texts]


def assert_shows(result, *phrases):
    for view in views(result):
        assert [phrase for phrase in phrases if phrase not in view] == [], view


def converted(shape=(1, 4)):
    weights = np.linspace(0, 1, 64, dtype=np.float32).reshape(16, 4)
    return coreml_models.convert(lambda x: Builder.linear(x=x, weight=weights), Builder.TensorSpec(shape))


def user_environment(url):
    return os.environ | {"ANEPROF_URL": url, "PYTHONPATH": str(ROOT / "clients/python/src")}
