"""Readers of what real Macs recorded."""

import re


def recorded_rows(text):
    """In Core ML's order. The double reads the same text with Foundation's parser."""

    def pairs(entry, key):
        body = re.search(rf"{key} = +{{(.*?)}};", entry, re.DOTALL)[1]
        return dict(re.findall(r'"?(\w+)"? = "?(.*?)"?;\n', body))

    rows = {}
    for entry in text.split("] at ")[1:]:
        fields = {key: value.strip('"\\') for key, value in re.findall(r"(\w+) = (.*);", entry)}
        detail = {
            "selected_backend": fields["SelectedBackend"],
            "supported_backends": sorted(pairs(entry, "BackendSupport")),
            "estimated_ms": {name: float(time) for name, time in pairs(entry, "EstimatedRunTime").items()},
            "validation_messages": pairs(entry, "ValidationMessages"),
        }
        rows[int(fields["OpIndex"])] = (fields["Output"], fields["OpType"], detail)
    return [rows[index] for index in sorted(rows)]


def recorded_estimates(text):
    """From an analytics.mil: for each named op, its device, and its estimates for the CPU and the ANE."""
    for line in text.splitlines():
        if "EstimatedRuntime" in line and ", name = " in line:
            times = {name: float(time) for name, time in re.findall(r'\{"(\w+)", ([\d.e+-]+)\}', line)}
            on_ane = times.pop("ane", -1)
            yield "ane" if 'SelectedBackend = string("ane")' in line else "cpu", min(times.values()), on_ane
