"""Downloads a model that is named as hf://OWNER/NAME[@REVISION][/PATH], with the Hub's own library."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

from .._errors import RequestError
from .._results.quantities import some_of
from .._tables import FILE_FORMATS, FOLDER_FORMATS
from .bundle import ARCHIVE_ENDINGS, EXPECTED, refuse_foreign

ADDRESS = re.compile(
    r"hf://(?:models/)?(\w[\w.-]*/\w[\w.-]*)(?:@(refs/(?:pr|convert)/[^/]+|[^/]+))?(?:/(.*?))?/*"
)


def is_on_the_hub(source: object) -> bool:
    return isinstance(source, str) and source.startswith("hf://")


@dataclass(frozen=True)
class HubModel:
    repository: str
    commit: str
    path: str
    files: frozenset[str]

    @property
    def address(self) -> str:
        return f"hf://{self.repository}@{self.commit}/{self.path}".rstrip("/")

    def download(self) -> Path:
        for file in sorted(self.files):
            if _is_within(file, self.path):
                place = self._fetch(file)
                depth = len(PurePosixPath(file).parts) - len(PurePosixPath(self.path).parts)
        return place.parents[depth - 1] if depth else place

    def download_neighbour(self, relative_path: str) -> None:
        if (file := str(PurePosixPath(self.path).parent / relative_path)) in self.files:
            self._fetch(file)

    def _fetch(self, file: str) -> Path:
        try:
            return Path(_library().hf_hub_download(self.repository, file, revision=self.commit))
        except (OSError, ValueError) as error:
            raise RequestError(f"{self.address} could not be downloaded: {error}", "invalid_path") from error


def find_on_the_hub(address: str) -> HubModel:
    parts = ADDRESS.fullmatch(address)
    if not parts:
        raise RequestError(
            f'"{address}" must be like hf://OWNER/NAME, with perhaps @REVISION and then /PATH.',
            "invalid_path",
        )
    repository, revision, path = parts[1], unquote(parts[2] or "main"), parts[3] or ""
    try:
        info = _library().model_info(repository, revision=revision)
    except (OSError, ValueError) as error:
        raise RequestError(f"{address} could not be found: {error}", "invalid_path") from error
    files = frozenset(file.rfilename for file in info.siblings)
    within = sorted(file for file in files if _is_within(file, path))
    if not within:
        raise RequestError(f"There is nothing at {address}.", "invalid_path")
    models = sorted({model for file in within if (model := _model_of(file, path)) is not None})
    # Repositories often ship a compiled copy beside each package.
    models = [one for one in models if re.sub(r"\.mlmodelc$", ".mlpackage", one) not in set(models) - {one}]
    if not path and {"Manifest.json", "coremldata.bin", "main.mlirb"} & files:
        models = [""]
    if len(models) > 1:
        raise RequestError(
            f"{address} holds {len(models)} models ({some_of(models, 3)}). Add the path of one.",
            "invalid_path",
        )
    if not models:
        refuse_foreign(within)
        raise RequestError(f"{address} holds no model. Give the address of {EXPECTED}.", "invalid_model")
    return HubModel(repository, info.sha, models[0], files)


def _is_within(file: str, path: str) -> bool:
    return not path or file == path or file.startswith(f"{path}/")


def _model_of(file: str, given: str) -> str | None:
    """Returns the outermost model that holds the file. An archive counts only if it was named."""
    whole = PurePosixPath(file)
    for folder in reversed(whole.parents):
        if folder.suffix.lower() in FOLDER_FORMATS and _is_within(str(folder), given):
            return str(folder)
    endings = FILE_FORMATS + ARCHIVE_ENDINGS if file == given else FILE_FORMATS
    return file if file.lower().endswith(endings) else None


def _library() -> Any:
    try:
        import huggingface_hub
    except ImportError:
        raise RequestError(
            "An hf:// address needs the Hub's library. Run: pip install huggingface_hub", "invalid_path"
        ) from None
    return huggingface_hub
