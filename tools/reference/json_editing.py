"""Changes one value of a JSON file, and leaves the rest of its layout as it was written."""

import json
import re
from typing import Any

GAP = re.compile(r"[\s,:]*")
DECODER = json.JSONDecoder()


def after_gap(text: str, index: int) -> int:
    return index + len(GAP.findall(text, index, index + 1000)[0])


def start_of(text: str, path: list[str]) -> int:
    index = 0
    for wanted in path:
        index += 1
        while True:
            key, index = DECODER.raw_decode(text, after_gap(text, index))
            index = after_gap(text, index)
            if key == wanted:
                break
            index = DECODER.raw_decode(text, index)[1]
    return index


class JsonText:
    def __init__(self, text: str) -> None:
        self.text = text

    def get(self, pointer: str) -> Any:
        return DECODER.raw_decode(self.text, start_of(self.text, pointer.split("/")))[0]

    def set(self, pointer: str, value: Any) -> None:
        """An object that changes gets a line for each of its members."""
        start = start_of(self.text, pointer.split("/"))
        old, end = DECODER.raw_decode(self.text, start)
        if old == value:
            return
        new = json.dumps(value, ensure_ascii=False)
        if isinstance(value, dict):
            indent = "  " * (pointer.count("/") + 1)
            lines = [
                f"{indent}  {json.dumps({key: one}, ensure_ascii=False)[1:-1]}" for key, one in value.items()
            ]
            new = "{\n" + ",\n".join(lines) + f"\n{indent}}}"
        self.text = self.text[:start] + new + self.text[end:]
