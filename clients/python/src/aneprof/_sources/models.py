"""Gets a model to the daemon, by manifest and blobs, or as one archive."""

from __future__ import annotations

import hashlib
import os
import re
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Union
from urllib.parse import urlencode

from .._daemon.blobs import Blob, upload_file
from .._daemon.discovery import StrPath
from .._daemon.link import Link
from .._errors import AneprofWarning, RequestError
from .._results.parts import Document
from .._results.quantities import some_of
from .._tables import FOLDER_FORMATS
from .bundle import ARCHIVE, EXPECTED, Bundle, find_bundle
from .hub import find_on_the_hub, is_on_the_hub
from .mlmodel import MLModel, bundle_of

ModelSource = Union[StrPath, MLModel]


# A small file costs nothing to send, and may be a Git LFS pointer, which the daemon then names.
LEAST_WITHHELD_BYTES = 1 << 20


def upload_model(
    link: Link,
    source: ModelSource,
    name: str | None,
    unsaved_name: str = "model",
    needs_weights: Callable[[Document], bool] | None = None,
) -> Document:
    """Returns its description, under the name that it is to have in a job, and with a path's `origin`.

    `needs_weights` is for a prediction. The graph is then sent first, with an MLModel's PyTorch modules, and
    the weights follow only if the function says so of that description.
    """
    if _is_id(source):
        description = link.get(f"/v1/models/{source}")
    else:
        with _opened(source, name or unsaved_name, with_scopes=needs_weights is not None) as bundle:
            description = _upload(link, bundle, withholds_weights=needs_weights is not None)
            if needs_weights and description.get("weights_withheld") and needs_weights(description):
                description = _upload(link, bundle)
            if not bundle.is_temporary:
                description = {**description, "origin": _origin_of(bundle)}
            if bundle.hub:
                # Every commit of a model belongs to one history, so its origin leaves the commit out.
                origin = re.sub("^hf:/|@[0-9a-f]{40}", "", bundle.hub)
                description = {**description, "hub": bundle.hub, "origin": origin}
    for note in description["warnings"]:
        if note["code"] == "outside_partitions":
            warnings.warn(note["message"], AneprofWarning, stacklevel=2)
    return {**description, "name": name or description["name"]}


def model_id(link: Link, source: ModelSource) -> str:
    """Uploads only what the daemon must open to know its files."""
    if _is_id(source):
        return str(source)
    with _opened(source, "model") as bundle:
        if bundle.format == ".mlmodel":
            return Blob(bundle.location).digest()
        if bundle.format not in FOLDER_FORMATS:
            return str(_upload(link, bundle)["id"])
        lines = (os.fsencode(f"{path}\0{Blob(file).digest()}\n") for path, file in bundle.files.items())
        return f"sha256:{hashlib.sha256(b''.join(sorted(lines))).hexdigest()}"


def _is_id(source: ModelSource) -> bool:
    return isinstance(source, str) and re.fullmatch("sha256:[0-9a-f]{64}", source) is not None


@contextmanager
def _opened(source: ModelSource, unsaved_name: str, with_scopes: bool = False) -> Iterator[Bundle]:
    if is_on_the_hub(source):
        model = find_on_the_hub(str(source))
        found = find_bundle(model.download())
        name = found.name if model.path else model.repository.partition("/")[2]
        yield replace(found, name=name, hub=model.address, fetch_neighbour=model.download_neighbour)
    elif isinstance(source, (str, os.PathLike)):
        if source == "":
            raise RequestError(f"The model's path is empty. Give that of {EXPECTED}.", "invalid_path")
        # Unlike Path's, this leaves the ~ of an unknown user alone.
        yield find_bundle(Path(os.path.expanduser(source)))  # noqa: PTH111
    elif isinstance(source, MLModel):
        with bundle_of(source, unsaved_name, with_scopes) as bundle:
            yield bundle
    else:
        raise TypeError(f"A model is a path or a coremltools MLModel, and not a {type(source).__name__}.")


def _origin_of(bundle: Bundle) -> str:
    # Resolving a link into a cache would give another path for each version of the model.
    path = os.path.abspath(bundle.location)  # noqa: PTH100
    # A folder's name need not be valid UTF-8, as JSON must be.
    return os.fsencode(path).decode(errors="replace")


def _upload(link: Link, bundle: Bundle, withholds_weights: bool = False) -> Document:
    if bundle.format == ARCHIVE:
        # The daemon keeps the model's files and not the archive, which is therefore sent each time.
        archive, query = Blob(bundle.location), urlencode({"filename": os.fsencode(bundle.name)})
        return _only_model(bundle, link.upload("POST", f"/v1/models?{query}", archive, archive.size))
    withheld = _large_weights(bundle) if withholds_weights and bundle.format in FOLDER_FORMATS else []
    kept = {file["path"] for file in withheld}
    digests = {path: upload_file(link, file) for path, file in bundle.files.items() if path not in kept}
    description = _add(link, bundle, digests, withheld)
    # Only now is it known which files beside it a model names. A chain's programs then name more.
    while neighbours := {
        path: upload_file(link, bundle.location.parent / path)
        for path in description.get("external_files", ())
        if path not in digests and _is_plain(path) and _has_neighbour(bundle, path)
    }:
        digests |= neighbours
        description = _add(link, bundle, digests)
    return {**description, "name": bundle.name}


def _has_neighbour(bundle: Bundle, path: str) -> bool:
    bundle.fetch_neighbour(path)
    return (bundle.location.parent / path).is_file()


def _large_weights(bundle: Bundle) -> list[Document]:
    weights = {path: Blob(file) for path, file in bundle.files.items() if Path(path).parent.name == "weights"}
    return [
        {"path": path, "digest": blob.digest(), "size_bytes": blob.size}
        for path, blob in weights.items()
        if blob.size >= LEAST_WITHHELD_BYTES
    ]


def _is_plain(path: str) -> bool:
    """A model must not make the client send a file from outside its folder."""
    return "\0" not in path and not {"", ".", ".."} & set(path.split("/"))


def _add(
    link: Link, bundle: Bundle, digests: Mapping[str, str], withheld: Sequence[Document] = ()
) -> Document:
    manifest = {
        "name": bundle.name + bundle.format,
        "files": [{"path": path, "digest": digest} for path, digest in digests.items()],
        **({"withheld": withheld} if withheld else {}),
    }
    return _only_model(bundle, link.post("/v1/models", manifest))


def _only_model(bundle: Bundle, answer: Document) -> Document:
    if refused := answer.get("refused"):
        raise RequestError(refused[0]["detail"], refused[0]["code"])
    models: list[Document] = answer["models"]
    if len(models) > 1:
        names = some_of([one["name"] for one in models], 3)
        raise RequestError(
            f'"{bundle.location}" holds {len(models)} models ({names}), and a call takes one. '
            "Unpack it, and give that model's own path.",
            "invalid_path",
        )
    return models[0]
