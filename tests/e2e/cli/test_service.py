import getpass
import json
import os
import plistlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from harness import PROGRAMS, TIMEOUT_S
from stand_ins.service_account import LABEL, STAND_IN, Account


@pytest.fixture
def account(tmp_path, request):
    account = Account(tmp_path, getattr(request, "param", "launchd"))
    yield account
    subprocess.run([sys.executable, STAND_IN, "stop"], env=account.environment, check=True)


on_both = pytest.mark.parametrize("account", ["launchd", "systemd"], indirect=True)
on_systemd = pytest.mark.parametrize("account", ["systemd"], indirect=True)


def test_the_plist_parses_and_keeps_awkward_paths(account):
    assert account.service("install")["running"]
    logs = account.home / "Library/Logs/aneprof"
    assert plistlib.loads(account.plist.read_bytes()) == {
        "Label": LABEL,
        "ProgramArguments": [
            str(PROGRAMS / "aneprofd"),
            "--data-dir",
            str(account.data),
            "--config",
            str(account.data / "aneprofd.toml"),
            "--log-file",
            str(logs / "aneprofd.log"),
        ],
        "EnvironmentVariables": {"ANEPROF_SERVICE": "launch_agent"},
        "ProcessType": "Interactive",
        "RunAtLoad": True,
        "KeepAlive": {"SuccessfulExit": False},
        "ExitTimeOut": 20,
        "SoftResourceLimits": {"NumberOfFiles": 4096},
        "StandardErrorPath": str(logs / "stderr.log"),
        "LimitLoadToSessionType": "Aqua",
    }


@on_both
def test_the_service_finds_the_tools_where_the_shell_keeps_them(account, tmp_path):
    environment = tmp_path / "my tools/iree"
    (environment / "bin").mkdir(parents=True)
    (environment / "bin/python").touch()
    (environment / "installed.txt").write_text("iree-base-compiler==0.1\n")
    account.environment["ANEPROF_TOOLS_DIR"] = str(environment.parent)
    account.service("install")
    del account.environment["ANEPROF_TOOLS_DIR"]
    (machine,) = json.loads(account.cli("machines", "--json").stdout)["machines"]
    assert {"name": "iree", "state": "outdated", "version": "0.1"} in machine["tools"]


def test_each_command_makes_the_launchctl_calls_that_it_should(account):
    domain = f"gui/{os.getuid()}"
    enable, bootout, kickstart = ([verb, f"{domain}/{LABEL}"] for verb in ("enable", "bootout", "kickstart"))
    bootstrap = ["bootstrap", domain, str(account.plist)]
    steps = [
        ("install", [enable, bootstrap]),
        ("start", []),
        ("install", [bootout, enable, bootstrap]),
        ("stop", [bootout]),
        ("stop", []),
        ("start", [bootstrap]),
    ]
    for command, calls in steps:
        account.service(command)
        assert account.changes() == calls, command
    subprocess.run([sys.executable, STAND_IN, "stop"], env=account.environment, check=True)
    (account.state / "calls").write_text("")
    for command, calls in [("start", [kickstart]), ("uninstall", [bootout]), ("uninstall", [])]:
        account.service(command)
        assert account.changes() == calls, command


@on_systemd
def test_each_command_makes_the_systemctl_calls_that_it_should(account):
    for command, verbs in [
        ("install", ["daemon-reload", "enable", "start"]),
        ("stop", ["stop"]),
        ("uninstall", ["stop", "disable"]),
    ]:
        account.service(command)
        assert [call[:2] for call in account.changes()] == [["--user", verb] for verb in verbs]


@on_both
def test_a_service_through_its_life_keeps_its_data(account, relu):
    assert "not installed" in account.cli("service", "status", status=4).stdout
    assert "service install" in account.cli("service", "start", status=2).stderr
    status = account.service("install")
    assert (status["installed"], status["running"], status["data_directory"]) == (
        True,
        True,
        str(account.data),
    )
    account.cli("profile", relu, "--iterations", "1", "--launches", "1", "--cooldown-s", "0")
    account.service("stop")
    assert not account.service("status", status=4)["running"]
    assert account.cli("service", "logs", "-n", "1").stdout.endswith(" info Stopped\n")

    listing = account.cli("jobs", "--json")
    assert "Started the service" in listing.stderr
    (job,) = json.loads(listing.stdout)["jobs"]
    assert job["result"]["machine"]["service"] == status["kind"]
    assert any(job["id"] in line for line in account.service("logs")["lines"])
    assert not account.service("uninstall")["installed"]
    assert not Path(status["definition_file"]).exists()
    assert (account.data / "aneprof.db").exists()


def test_with_nobody_at_the_screen_the_agent_goes_to_the_background_domain(account):
    (account.state / "headless").touch()
    assert account.service("install")["running"]
    assert plistlib.loads(account.plist.read_bytes())["LimitLoadToSessionType"] == "Background"
    assert account.changes()[-1][:2] == ["bootstrap", f"user/{os.getuid()}"]


def test_system_installs_a_launch_daemon_that_runs_as_the_caller_of_sudo(account):
    assert "with sudo" in account.cli("service", "install", "--system", status=2).stderr
    account.environment["SUDO_USER"] = user = "nobody" if os.getuid() == 0 else getpass.getuser()
    assert "not known whether a LaunchDaemon" in account.cli("service", "install", "--system").stderr
    plist = account.system / f"LaunchDaemons/{LABEL}.plist"
    assert plistlib.loads(plist.read_bytes())["UserName"] == user
    assert account.changes()[-1] == ["bootstrap", "system", str(plist)]
    status = account.service("status")
    assert (
        status["kind"],
        Path(status["data_directory"]).owner(),
        Path(status["log_file"]).parent.owner(),
    ) == ("launch_daemon", user, user)


def test_root_through_sudo_gets_no_agent_in_the_users_home(account):
    account.environment["SUDO_USER"] = "nobody"
    account.cli("service", "install", status=2 if os.geteuid() == 0 else 0)
    assert account.plist.exists() == (os.geteuid() != 0)


def test_a_launch_daemon_is_not_installed_beside_an_agent(account):
    account.service("install")
    assert "as a LaunchAgent" in account.cli("service", "install", "--system", status=2).stderr


@on_both
def test_a_daemon_that_cannot_start_is_quoted(account):
    (account.data / "aneprofd.toml").write_text('lisen = "127.0.0.1:0"\n')
    assert "lisen" in account.cli("service", "install", status=4).stderr
    assert "lisen" in account.cli("service", "logs").stdout


@on_systemd
def test_a_manager_that_refuses_is_quoted_and_nothing_stays_installed(account):
    (account.state / "headless").touch()
    assert "Failed to connect to bus" in account.cli("service", "install", status=1).stderr
    assert not account.service("status", status=4)["installed"]


def test_a_daemon_started_by_hand_is_not_taken_for_the_service(account, start_daemon):
    daemon = start_daemon()
    (account.data / "url").write_text((daemon.data / "url").read_text())
    assert daemon.url in account.cli("service", "install", status=2).stderr
    assert not account.plist.exists()


def test_following_the_log_shows_new_lines(account):
    account.service("install")
    command = [PROGRAMS / "aneprof", "service", "logs", "--follow"]
    with subprocess.Popen(command, env=account.environment, stdout=subprocess.PIPE, text=True) as follower:
        try:
            assert "keeps its data" in follower.stdout.readline()
            account.service("stop")
            assert any("Stopped" in line for line in follower.stdout)
        finally:
            follower.kill()


def test_the_log_rotates(start_daemon, tmp_path):
    log = tmp_path / "aneprofd.log"
    log.write_text("x" * (5 << 20))
    daemon = start_daemon("--log-file", log)
    assert "keeps its data" in log.read_text()
    assert (log.stat().st_size < 1000, (tmp_path / "aneprofd.1.log").stat().st_size) == (True, 5 << 20)
    assert daemon.log.read_text() == ""


def test_a_service_from_homebrew_names_the_path_that_outlasts_an_upgrade(tmp_path):
    account = Account(tmp_path, "launchd")
    keg = tmp_path / "brew/Cellar/aneprof/1.0"
    shutil.copytree(
        PROGRAMS, keg / "bin", ignore=lambda _, names: [one for one in names if not one.startswith("aneprof")]
    )
    (tmp_path / "brew/opt").mkdir()
    (tmp_path / "brew/opt/aneprof").symlink_to(keg)
    subprocess.run(
        [keg / "bin/aneprof", "service", "install"], env=account.environment, check=True, timeout=TIMEOUT_S
    )
    try:
        assert plistlib.loads(account.plist.read_bytes())["ProgramArguments"][0] == str(
            tmp_path / "brew/opt/aneprof/bin/aneprofd"
        )
    finally:
        account.cli("service", "uninstall")
