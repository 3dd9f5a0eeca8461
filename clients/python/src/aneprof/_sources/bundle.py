"""Tells from file names which files make up a model, by the rules of core/bundle. No model is opened."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from .._daemon.blobs import unreadable
from .._errors import RequestError
from .._results.quantities import some_of
from .._tables import FILE_FORMATS, FOLDER_FORMATS, FOREIGN_FORMATS, MARKER_FILES, WRAPPER_FORMATS

ARCHIVE_ENDINGS = (
    ".zip",
    ".tar",
    ".tar.gz",
    ".tgz",
    ".tar.bz2",
    ".tbz2",
    ".tar.xz",
    ".txz",
    ".tar.zst",
    ".tzst",
    *WRAPPER_FORMATS,
)
ARCHIVE = "archive"
EXPECTED = (
    f"an {' or '.join(FOLDER_FORMATS)} folder, an {', '.join(FILE_FORMATS[:-1])} or {FILE_FORMATS[-1]} file, "
    "or a zip or tar archive of one"
)
# Stops a search that was pointed at a home folder or a whole disk.
MAX_FILES = 100_000


@dataclass(frozen=True)
class Bundle:
    location: Path
    name: str
    # One of the formats above, or ARCHIVE.
    format: str
    # By the path that each has in a manifest.
    files: Mapping[str, Path]
    # A model that was in memory has been saved to a folder that says nothing of it.
    is_temporary: bool = False
    hub: str | None = None
    # It is given the path of a file beside the model, before that is looked for.
    fetch_neighbour: Callable[[str], None] = lambda _: None


def find_bundle(path: Path) -> Bundle:
    """The one model that `path` is or holds. Links keep their own names, as a Hugging Face cache needs."""
    try:
        if path.is_dir():
            return _only_bundle_in(path)
        if path.exists():
            return _file_bundle(path)
        fault = "is a link to a file that does not exist" if path.is_symlink() else "does not exist"
    except OSError as error:
        raise unreadable(error.filename, error.strerror) from None
    raise RequestError(f'"{path}" {fault}. Give the path of {EXPECTED}.', "invalid_path")


def refuse_foreign(paths: Iterable[object]) -> None:
    for path in map(str, paths):
        for ending, (kind, advice) in FOREIGN_FORMATS.items():
            if path.lower().endswith(ending):
                raise RequestError(f'"{path}" is {kind}, which aneprof cannot run. {advice}', "invalid_model")


def _file_bundle(file: Path) -> Bundle:
    if file.suffix.lower() in FILE_FORMATS:
        return Bundle(file, file.stem, file.suffix.lower(), {file.name: file})
    # One file with a folder's extension can only be an archive.
    if file.name.lower().endswith(ARCHIVE_ENDINGS + FOLDER_FORMATS):
        return Bundle(file, file.name, ARCHIVE, {file.name: file})
    refuse_foreign([file])
    raise RequestError(f'"{file}" is not a model: expected {EXPECTED}.', "invalid_model")


def _only_bundle_in(folder: Path) -> Bundle:
    files = list(islice(_files_under(folder, ()), MAX_FILES + 1))
    if len(files) > MAX_FILES:
        raise RequestError(
            f'"{folder}" holds more than {MAX_FILES:,} files. Give the model\'s own path.', "too_large"
        )
    bundles = _without_compiled_twins(list(_bundles_among(folder, files)))
    if not bundles:
        refuse_foreign([folder, *files])
        raise RequestError(f'"{folder}" holds no model. Give the path of {EXPECTED}.', "invalid_model")
    if len(bundles) > 1:
        names = sorted(str(one.location.relative_to(folder)) for one in bundles)
        raise RequestError(
            f'"{folder}" holds {len(names)} models ({some_of(names, 3)}), and a call takes one. '
            "Give that model's own path.",
            "invalid_path",
        )
    return bundles[0]


def _files_under(folder: Path, ancestors: tuple[Path, ...]) -> Iterator[Path]:
    real = folder.resolve()
    if real in ancestors:
        return
    for entry in folder.iterdir():
        if entry.name in (".DS_Store", "__MACOSX") or entry.name.startswith("._"):
            continue
        if entry.is_dir():
            yield from () if entry.name.startswith(".") else _files_under(entry, (*ancestors, real))
        # A cache whose download stopped has links to nothing. The daemon says which file the model lacks.
        elif entry.exists():
            yield entry


def _bundles_among(folder: Path, files: list[Path]) -> Iterator[Bundle]:
    """Gives each file to the outermost model that holds it."""
    paths = {file.relative_to(folder).as_posix(): file for file in files}
    # "." has no name of its own, and resolving it would lose that of a link.
    label = Path(os.path.abspath(folder))  # noqa: PTH100
    if kind := _folder_format(label, paths):
        has_extension = label.suffix.lower() in FOLDER_FORMATS + FILE_FORMATS
        yield Bundle(folder, label.stem if has_extension else label.name, kind, paths)
        return
    subfolders: dict[str, list[Path]] = {}
    for path, file in paths.items():
        if "/" in path:
            subfolders.setdefault(path.partition("/")[0], []).append(file)
        elif file.suffix.lower() in FILE_FORMATS and not path.startswith("."):
            yield _file_bundle(file)
    for name, inside in subfolders.items():
        yield from _bundles_among(folder / name, inside)


def _folder_format(folder: Path, paths: Mapping[str, Path]) -> str | None:
    # A bundle's folder may have been renamed.
    by_contents = next((ending for file, ending in MARKER_FILES.items() if file in paths), None)
    if not by_contents and "Manifest.json" in paths and any(path.startswith("Data/") for path in paths):
        by_contents = ".mlpackage"
    # Unpacking a.mlpackage.zip may put the bundle inside a folder of the same name.
    encloses_a_bundle = not by_contents and any(
        "/" in path and path.partition("/")[0].lower().endswith(FOLDER_FORMATS) for path in paths
    )
    is_named_as_one = folder.suffix.lower() in FOLDER_FORMATS and bool(paths) and not encloses_a_bundle
    return folder.suffix.lower() if is_named_as_one else by_contents


def _without_compiled_twins(bundles: list[Bundle]) -> list[Bundle]:
    """Repositories often ship a compiled copy beside each model."""
    sources = {(one.location.parent, one.name) for one in bundles if one.format in (".mlpackage", ".mlmodel")}
    return [
        one for one in bundles if one.format != ".mlmodelc" or (one.location.parent, one.name) not in sources
    ]
