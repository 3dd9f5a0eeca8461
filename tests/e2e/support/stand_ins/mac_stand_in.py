"""Programs that stand for those of a Mac, and write down how they were called."""

import os
import shlex

# As Apple's does over ssh without a terminal.
NOHUP = """echo "nohup: can't detach from console: Inappropriate ioctl for device" >&2; exit 127"""
UNAME = "case $1 in -s) echo Darwin ;; -m) echo arm64 ;; *) echo Darwin 24.6.0 arm64 ;; esac"
BREW = r"""
install() {
  [ -e "$mac/homebrew/opt/$1" ] && return
  mkdir -p "$mac/homebrew/Cellar/$1/1.0/bin" "$mac/homebrew/opt"
  ln -s "../Cellar/$1/1.0" "$mac/homebrew/opt/$1"
  case $1 in python@*) ln -s "$mac/bin/python" "$mac/homebrew/opt/$1/bin/python${1#*@}" ;; esac
}
command=$1
shift
case $command in
  --prefix) echo "$mac/homebrew${1:+/opt/$1}" ;;
  bundle) for name in $(sed -n 's/^brew "\(.*\)"/\1/p' "$3"); do install "$name"; done ;;
  install) for name; do install "$name"; done ;;
  list) for name; do [ -e "$mac/homebrew/opt/$name" ] || exit 1; done ;;
  *) exit 64 ;;
esac
"""
CMAKE = """
while [ $# -gt 0 ]; do
  if [ "$1" = -B ]; then
    mkdir -p "$2/bin" && touch "$2/build.ninja" && ln -sf "$mac/bin/unit-tests" "$2/bin/"
  fi
  shift
done
"""
NPM = """
case $* in
  *" ci "*) mkdir -p "$2/node_modules" ;;
  *build) mkdir -p "$2/dist" && touch "$2/dist/main.js" ;;
esac
"""
PYTHON = """
if [ "$2" = venv ]; then
  for folder; do :; done
  mkdir -p "$folder/bin" && ln -sf "$mac/bin/python" "$folder/bin/python"
fi
"""
BUILD_TOOLS = {"brew": BREW, "cmake": CMAKE, "npm": NPM, "python": PYTHON}


class MacStandIn:
    def __init__(self, folder):
        self.folder = folder
        self.homebrew = folder / "homebrew"
        (folder / "bin").mkdir(parents=True)
        self.environment = {"PATH": f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"}
        self.add("uname", UNAME)
        self.add("nohup", NOHUP)

    def add(self, program, script=""):
        path = self.folder / "bin" / program
        journal = f'echo "{program} $*" >>"$mac/journal"'
        path.write_text(f"#!/bin/sh\nmac={shlex.quote(str(self.folder))}\n{journal}\n{script}\n")
        path.chmod(0o755)

    def add_build_tools(self):
        """With these, `./dev` installs and compiles nothing."""
        for program, script in BUILD_TOOLS.items():
            self.add(program, script)
        self.add("sw_vers", "echo 15.6.1")
        self.add("c++", "echo Apple clang version 17.0.0")
        self.add("xcrun", "echo 15.5")
        self.add("unit-tests")
        for program in ("micromamba", "mamba", "conda", "apt-get", "dpkg"):
            self.add(program, "echo A Mac has no such program >&2; exit 127")

    def upgrade(self, formula):
        (self.homebrew / "Cellar" / formula / "1.0").rename(self.homebrew / "Cellar" / formula / "2.0")
        (self.homebrew / "opt" / formula).unlink()
        (self.homebrew / "opt" / formula).symlink_to(f"../Cellar/{formula}/2.0")

    def take_calls(self):
        """Those since the last look."""
        calls = (self.folder / "journal").read_text()
        (self.folder / "journal").write_text("")
        return calls
