"""A script in place of the worker: it misbehaves in the launches that a test names."""

import os
import select
from shlex import quote

from harness import PROGRAMS, TIMEOUT_S


class FaultyWorker:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        self.path = folder / "worker"
        self.path.write_text(
            f"#!/bin/sh\nfolder={quote(str(folder))}\n"
            'if [ -f "$folder/$1.sh" ]; then . "$folder/$1.sh"; fi\n'
            f'exec {quote(str(PROGRAMS / "aneprof-worker"))} "$@"\n'
        )
        self.path.chmod(0o755)
        os.mkfifo(folder / "alive")

    def before(self, launch, script):
        (self.folder / f"{launch}.sh").write_text(script)

    def behave(self):
        for script in self.folder.glob("*.sh"):
            script.unlink()

    def script_times(self, **times):
        """Each timed launch of the named models takes the next of its times, and runs nothing."""
        for name, values in times.items():
            (self.folder / f"{name}.times").write_text("".join(f"{value}\n" for value in values))
        script = r"""
            name=$(sed 's/.*"model_path":"[^"]*","model":{"id":"[^"]*","name":"\([^"]*\)".*/\1/' "$2")
            times=$folder/$name.times
            ms=$(head -n 1 "$times") && tail -n +2 "$times" >"$times.rest" && mv "$times.rest" "$times"
            if [ "$1" = turns ]; then
              for turn in 0 1 2 3 4 5 6 7 8 9 end; do
                echo '{"ready": true}' >&3 && read -r _ && echo "${times##*/} $turn" >>"$folder/turns"
              done
            fi
            record="\"load_ms\": 1, \"first_predict_ms\": $ms, \"median_ms\": $ms, \"predict_ms\": [$ms]"
            record="\"kind\": \"$1\", $record"
            blocks="$ms, $ms, $ms, $ms, $ms"
            [ "$1" = turns ] && blocks="$blocks, $blocks" || blocks=
            echo "{\"result\": {\"record\": {$record}, \"block_medians_ms\": [$blocks]}}" >&3
            exit
            """
        self.before("warm", script)
        self.before("turns", script)

    def hang_while_loading(self):
        """The real worker's next cold load blocks on its .onnx file, which has become a pipe.

        It also gets a child, as a worker can. Both hold the `alive` pipe open for as long as they live.
        """
        self.alive = os.open(self.folder / "alive", os.O_RDONLY | os.O_NONBLOCK)
        self.before(
            "cold",
            """
            model=$(sed 's/.*"model_path":"\\([^"]*\\)".*/\\1/' "$2")
            rm "$model" && mkfifo "$model"
            exec 9>"$folder/alive"
            sleep 1000 &
            echo 'about to load' >&2
            echo $$ >"$folder/pid"
            """,
        )

    def hanging_pid(self):
        return int((self.folder / "pid").read_text())

    def assert_group_ends(self):
        assert select.select([self.alive], [], [], TIMEOUT_S)[0], "The worker or its child is still running"
        assert os.read(self.alive, 1) == b""
        os.close(self.alive)
