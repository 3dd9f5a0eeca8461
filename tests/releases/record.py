"""Records what this version promises: its surface, and a lab that it stored, on each database."""

import json
import shutil
import tarfile
import tempfile
from pathlib import Path

import aneprof
from harness import PROGRAMS, QUICK, ROOT, WAIT, Daemon, common_postgres
from reference.surface import surface_of
from sample_models.kernels import scaling, values

FOLDER = Path(__file__).parent / aneprof.__version__
FLAGS = ["--machine", "lab", "--clean-up-interval-s", "0"]


def upload_kernel(daemon):
    """By manifest, so that no path of this machine is stored."""
    folder = scaling(daemon.data.with_name("kernel") / "scale.mil", values(1)).parent
    files = [
        {"path": path, "digest": daemon.put_blob((folder / path).read_bytes())}
        for path in ("scale.mil", "weights/weight.bin")
    ]
    (model,) = daemon.post("/v1/models", {"name": "scale.mil", "files": files}).json(201)["models"]
    return model["id"], [file["digest"] for file in files]


def fill(daemon):
    """Stores one of everything, and returns how to find it again."""
    model, blobs = upload_kernel(daemon)
    context = {"project": "asr", "branch": "main", "commit": "c1", "tags": ["small"]}
    profile = QUICK | {"model": {"id": model}, "context": context}
    keyed = profile | {"save_outputs": True, "accuracy": True}
    ci = daemon.user("ci")
    first = ci.post("/v1/jobs", keyed, WAIT | {"Idempotency-Key": "build 1"}).json()
    blobs += [output["blob"] for output in first["result"]["measurements"][0]["outputs"]]
    for more in (
        {"kind": "compare", "base": {"id": model}, "pairs": 2},
        {"kind": "fallback"},
        {"compute_units": ["cpu_and_gpu"]},
    ):
        daemon.post("/v1/jobs", profile | more, WAIT).json()
    batch = daemon.post(
        "/v1/batches", {"context": context, "jobs": [QUICK | {"model": {"id": model}}]}, WAIT
    ).json()
    rows = [f"imported,i{day},2026-01-{day:02},{5 + day % 2 / 100 + (day > 5)}" for day in range(1, 11)]
    daemon.import_results("\n".join(["benchmark,commit,commit_time,predict_ms", *rows])).json(201)
    (change,) = daemon.get("/v1/changes").json()["changes"]
    daemon.post(f"/v1/changes/{change['change_point']['id']}/mark", {"mark": "intended"}).json()

    targets = [f"/v1/jobs/{job['id']}?ops=true&samples=true" for job in daemon.jobs()]
    targets += [f"/v1/models/{model}", f"/v1/batches/{batch['id']}", "/v1/changes"]
    targets += [f"/v1/history?metric={metric}" for metric in ("predict_ms", "size_bytes")]
    answers = {target: daemon.get(target).json() for target in targets}
    events = list(daemon.events(first["id"]))
    daemon.post("/v1/queue/pause").json()
    queued = daemon.post("/v1/jobs", profile).json(202)["id"]
    keyed_job = {"request": keyed, "key": "build 1", "id": first["id"], "events": events}
    return {"answers": answers, "blobs": blobs, "token": ci.token, "queued": queued, "keyed": keyed_job}


def record_lab(name, database):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        daemon = Daemon(folder, *FLAGS, *(["--database", database] if database else []))
        try:
            (folder / "expected.json").write_text(json.dumps(fill(daemon)))
        finally:
            daemon.stop()
        if database:
            (folder / "dump.sql").write_text(common_postgres().run("pg_dump", "--no-owner", database))
        with tarfile.open(FOLDER / f"{name}.tar.xz", "w:xz") as archive:
            for path in (daemon.data, folder / "expected.json", *folder.glob("dump.sql")):
                archive.add(
                    path,
                    path.name,
                    filter=lambda one: one.replace(uid=0, gid=0, uname="", gname="", deep=False),
                )


if FOLDER.exists():
    raise SystemExit(
        f"{FOLDER.name} is recorded already. A release is never recorded again: raise the version."
    )
FOLDER.mkdir()
try:
    (FOLDER / "surface.txt").write_text(
        "".join(f"{line}\n" for line in sorted(surface_of(ROOT, PROGRAMS, aneprof)))
    )
    record_lab("sqlite", None)
    record_lab("postgresql", common_postgres().new_database())
except BaseException:
    shutil.rmtree(FOLDER)
    raise
