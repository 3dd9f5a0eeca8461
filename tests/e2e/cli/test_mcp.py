"""`aneprof mcp`, through the official client and line by line."""

import asyncio
import json
import os
import re
import shutil

import numpy as np
import pytest
from harness import EXAMPLE, PROGRAMS, ROOT, TIMEOUT_S
from jsonschema import Draft202012Validator
from mcp import Client, StdioServerParameters
from mcp_server import STATELESS, serving
from sample_models.model_builders import save_onnx

TOOLS = ["inspect", "check", "fix", "fallback", "profile", "compare", "history", "get_job", "cancel_job"]
QUICK = {"engine": "onnxruntime", "launches": 1, "iterations": 2, "wait_s": TIMEOUT_S}


@pytest.fixture
def server(daemon):
    with serving(daemon) as running:
        yield running


def job_id_in(text):
    return re.search(r"Job ([0-9a-f-]{36})", text)[1]


@pytest.mark.parametrize(("mode", "version"), [("auto", "2026-07-28"), ("legacy", "2025-11-25")])
def test_the_official_client_runs_the_tutorials_loop(daemon, tmp_path, mode, version):
    fixed = str(tmp_path / "unrolled.mlpackage")
    # With a token in use, the daemon reads no path of ours, as on another machine.
    environment = os.environ | {"ANEPROF_URL": daemon.url, "ANEPROF_TOKEN": daemon.user("agent").token}
    command = StdioServerParameters(command=str(PROGRAMS / "aneprof"), args=["mcp"], env=environment)

    async def loop():
        async with Client(command, mode=mode) as client:
            assert client.protocol_version == version
            tools = (await client.list_tools()).tools
            assert [tool.name for tool in tools] == TOOLS
            for tool in tools:
                Draft202012Validator.check_schema(tool.input_schema)
                assert "$ref" not in json.dumps(tool.input_schema)

            async def lead(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                assert not result.is_error, result
                return result.content[0].text.split("\n", 2)

            finding, step, report = await lead("check", path=str(EXAMPLE))
            assert finding.startswith("keyword-spotter may leave the ANE")
            assert "nn.Conv2d" in report or "F.conv2d" in report

            finding, step, _ = await lead("fallback", path=str(EXAMPLE), chip="m4")
            assert finding.startswith("0.0% of keyword-spotter's ops are on the ANE, as predicted for an M4.")
            assert step.startswith("Next: Unroll the recurrent layer")

            shutil.copytree(ROOT / "examples/variants/unrolled.mlpackage", fixed)
            finding, step, report = await lead("fallback", path=fixed, base=str(EXAMPLE), chip="m4")
            assert finding.startswith("100.0% of unrolled's ops")
            assert step.startswith("Next: Call compare")
            assert "gone  unsupported_op" in report

            finding, _, report = await lead(
                "compare",
                base=str(EXAMPLE),
                candidate=fixed,
                engine="onnxruntime",
                pairs=2,
                wait_s=TIMEOUT_S,
            )
            (job,) = daemon.jobs(kind="compare")
            summary = job["result"]["comparison"]
            assert f"unrolled against keyword-spotter: {summary['verdict']}." in finding
            assert finding.startswith("unrolled" if summary["passed"] else "The predict_ms gate")
            assert "not Core ML's" in finding
            assert report.endswith(f"Dashboard: {daemon.url}/#/jobs/{job['id']}\n")

    asyncio.run(loop())


def test_the_default_answers_for_a_large_model_are_short(server, shared):
    path = shared / "models/sam2-image-encoder/SAM2_1SmallImageEncoderFLOAT16.mlpackage"
    sizes = {tool: len(server.call(tool, path=path).encode()) for tool in ("inspect", "fallback")}
    print(sizes)
    assert max(sizes.values()) < 4000
    assert 10_000 < len(server.call("fallback", path=path, detail="ops").encode()) < 61_000


def test_a_profile_takes_files_and_context_and_gives_detail_on_request(server, daemon, relu, tmp_path):
    np.save(tmp_path / "x.npy", np.ones((1, 4), np.float32))
    inputs = {"x": {"file": tmp_path / "x.npy"}}
    summary = server.call("profile", path=relu, inputs=inputs, commit="c1", branch=None, **QUICK)
    assert re.match(r"relu predicts in [\d.]+ ms at best, with cpu_only. The engine was onnxruntime", summary)
    job = json.loads(server.call("get_job", id=job_id_in(summary), detail="json"))
    daemon.contract.check_document("job", job)
    assert job["request"]["context"] == {"commit": "c1"}
    assert job["result"]["measurements"][0]["inputs"][0]["source"] == "file"
    assert "slowest first" not in summary
    assert "slowest first" in server.call("get_job", id=job["id"], detail="ops")
    assert "had already succeeded" in server.call("cancel_job", id=job["id"])
    assert server.call("inspect", path=job["model"]["id"]).startswith("relu (onnx) has 1 op")


def test_a_long_job_gives_its_id_and_can_be_awaited_or_canceled(server, daemon, relu):
    with daemon.queue_held():
        answers = [server.call("profile", path=relu, **QUICK | {"wait_s": 0}) for _ in range(2)]
        assert re.match(r"Job \S+ is queued, in place 1.*\nNext: Call get_job", answers[0])
        first, second = map(job_id_in, answers)
        assert "was canceled" in server.call("cancel_job", id=second)
        # A call that waits holds up no other.
        server.start_call("waits", "get_job", id=first, wait_s=TIMEOUT_S)
        assert server.call("history").startswith("No history matches.")
    answer = server.receive()
    assert (answer["id"], "predicts in" in answer["result"]["content"][0]["text"]) == ("waits", True)


def test_a_call_that_is_given_up_gets_no_answer_and_leaves_no_job(server, daemon, relu):
    with daemon.queue_held():
        server.start_call(7, "profile", path=relu, **QUICK)
        server.send({"method": "notifications/cancelled", "params": {"requestId": 7}})
        server.process.stdin.close()
        assert server.process.stdout.read() == ""
        assert [job["state"] for job in daemon.jobs()] == ["canceled"]


def test_history_names_the_change_and_the_two_jobs_to_compare(server, daemon):
    def result(benchmark, day, ms):
        context = {"benchmark": benchmark, "commit": f"c{day}", "commit_time": f"2026-03-{day:02}"}
        return {"context": context, "launches": [{"predict_ms": [ms + launch / 100]} for launch in range(3)]}

    stepped = [result("enc", day, 5 if day < 9 else 8) for day in range(1, 17)]
    daemon.import_results(stepped + [result(f"b{number}", 1, 1) for number in range(5)]).json(201)
    finding, step = server.call("history").splitlines()[:2]
    assert finding.startswith("The latest change is at c9: predict_ms of enc went from 5.01 ms to 8.01 ms.")
    base, candidate = re.findall(r"[0-9a-f-]{36}", step)
    answer = server.call("compare", base=base, candidate=candidate)
    assert answer.startswith("The predict_ms gate failed. enc against enc: regressed. predict_ms is +59.9%")
    accepted = server.call("compare", base=base, candidate=candidate, accept=["predict_ms"])
    assert accepted.startswith("The predict_ms gate is accepted.")
    assert "`pairs` is for two models" in server.call(
        "compare", True, base=base, candidate=candidate, pairs=4
    )
    assert "not one of each" in server.call("compare", True, base=base, candidate=EXAMPLE)
    rest = server.call("history", page_token=finding.split()[-1].rstrip("."))
    assert re.findall(r"default / (\w+)", rest) == ["b3", "b4"]


def test_the_next_step_for_a_model_without_weights_says_that_it_cannot_be_timed(server, tmp_path):
    package = shutil.copytree(EXAMPLE, tmp_path / "m.mlpackage", ignore=shutil.ignore_patterns("weight.bin"))
    assert re.search("cannot be timed.*weight.bin", server.call("fallback", path=package).splitlines()[1])


def test_on_a_mac_fallback_is_asked_of_core_ml(mac):
    with serving(mac) as server:
        answer = server.call("fallback", path=EXAMPLE, base=EXAMPLE, wait_s=TIMEOUT_S)
    assert "TEST DOUBLE" in answer.splitlines()[0]
    assert "Since keyword-spotter" in answer
    assert [job["kind"] for job in mac.jobs()] == ["fallback", "fallback"]


def test_each_fault_is_one_message_that_names_its_cause(faulty_daemon, worker, relu, tmp_path):
    save_onnx(tmp_path / "two/a.onnx")
    save_onnx(tmp_path / "two/b.onnx")
    faulty_daemon.user("someone")
    with serving(faulty_daemon.holding("anp_wrong")) as server:
        assert server.call("history", fails=True).startswith("The token is not one of this daemon's.")
    with serving(faulty_daemon, HOME=str(tmp_path)) as server:
        assert "launches" in server.call("profile", fails=True, path=relu, lanches=2)
        assert "`path`" in server.call("inspect", fails=True)
        assert "absent.onnx" in server.call("inspect", fails=True, path=tmp_path / "absent.onnx")
        assert "holds 2 models" in server.call("inspect", fails=True, path="~/two")
        absent = server.call("profile", fails=True, path=relu, inputs={"x": {"file": "absent.npy"}})
        assert absent == '"absent.npy" does not exist.'
        assert "one of `file`" in server.call("profile", fails=True, path=relu, inputs={"x": {}})
        worker.before("cold", "kill -SEGV $$")
        assert re.match(
            r"Job \S+ failed \(worker_crashed\)", server.call("profile", fails=True, path=relu, **QUICK)
        )
        faulty_daemon.stop()
        assert server.call("history", fails=True).startswith(f"No daemon answers at {faulty_daemon.url}")


def test_both_protocol_styles_keep_their_rules(server):
    def code_of(answer):
        return answer["error"]["code"]

    found = server.ask("server/discover", _meta=STATELESS)["result"]
    assert (found["supportedVersions"], found["resultType"], found["cacheScope"]) == (
        ["2026-07-28"],
        "complete",
        "public",
    )
    assert code_of(server.ask("tools/list")) == -32602
    too_new = server.ask(
        "tools/list", _meta=STATELESS | {"io.modelcontextprotocol/protocolVersion": "2099-01-01"}
    )
    assert (code_of(too_new), too_new["error"]["data"]["requested"]) == (-32022, "2099-01-01")
    assert code_of(server.ask("resources/list", _meta=STATELESS)) == -32601

    assert server.ask("initialize", protocolVersion="2024-11-05")["result"]["protocolVersion"] == "2024-11-05"
    assert server.ask("initialize", protocolVersion="1999")["result"]["protocolVersion"] == "2025-11-25"
    server.send({"method": "notifications/initialized"})
    assert server.ask("ping")["result"] == {}
    assert "resultType" not in server.ask("tools/list")["result"]
    assert code_of(server.ask("tools/call", name="nothing")) == -32602
    assert server.ask("tools/call", name="inspect", arguments=[1])["result"]["isError"]
    server.send({"method": "notifications/cancelled", "params": 3})
    for line, code in [
        ("{", -32700),
        ("[" * 100_000, -32700),
        ("[]", -32600),
        ("3", -32600),
        ('{"id": 1, "method": "tools/call"}', -32600),
    ]:
        server.send(line)
        answer = server.receive()
        assert (code_of(answer), answer.get("id", "none")) == (code, 1 if '"id"' in line else "none")


def test_an_answer_names_an_argument_and_not_its_flag(server, tmp_path):
    model = save_onnx(tmp_path / "open.onnx", shape=["batch", 4])
    assert "give its shape with `shapes`." in server.call("profile", path=model, **QUICK)
