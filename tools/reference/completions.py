"""Completions of commands and flags for bash, zsh and fish. Anything else is completed as a file."""

from shlex import quote

from .flags import Command

NOTICE = "# Written by ./dev docs."


def long_flags(command: Command) -> list[tuple[str, str]]:
    return [
        (name, flag.meaning) for flag in command.shown_flags() for name in flag.names if name.startswith("--")
    ]


def subcommands(command: Command) -> list[tuple[str, str]]:
    return [(one.words[-1], one.summary) for one in command.commands]


def titles_below(program: Command) -> str:
    return "|".join(quote(one.title) for one in program.with_all_below())


def bash(program: Command) -> str:
    name = program.title
    cases = "".join(
        f"    {quote(one.title)}) commands={quote(' '.join(dict(subcommands(one))))} "
        f"flags={quote(' '.join(dict(long_flags(one))))} ;;\n"
        for one in program.with_all_below()
    )
    return f"""{NOTICE}
_{name}() {{
  local command={name} word commands flags typed=${{COMP_WORDS[COMP_CWORD]}}
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$command $word" in {titles_below(program)}) command="$command $word" ;; esac
  done
  case $command in
{cases}  esac
  case $typed in -*) commands=$flags ;; esac
  COMPREPLY=($(compgen -W "$commands" -- "$typed"))
}}
complete -o default -F _{name} {name}
"""


def zsh(program: Command) -> str:
    def described(choices: list[tuple[str, str]]) -> str:
        return " ".join(quote(f"{word}:{meaning}") for word, meaning in choices)

    cases = "".join(
        f"  {quote(one.title)})\n    below=({described(subcommands(one))})\n"
        f"    flags=({described(long_flags(one))}) ;;\n"
        for one in program.with_all_below()
    )
    return f"""#compdef {program.title}
{NOTICE}
local command={program.title} word
local -a below flags
for word in "${{(@)words[2,CURRENT-1]}}"; do
  case "$command $word" in {titles_below(program)}) command="$command $word" ;; esac
done
case $command in
{cases}esac
if [[ $PREFIX == -* ]]; then
  _describe flag flags
elif (( $#below )); then
  _describe command below
else
  _files
fi
"""


def fish(program: Command) -> str:
    def text(words: str) -> str:
        return "'" + words.replace("\\", "\\\\").replace("'", "\\'") + "'"

    name = program.title
    titles = " ".join(text(one.title) for one in program.with_all_below())
    lines = [NOTICE, f"function __{name}_is_at", f"    set -l typed {name}"]
    lines += ["    for word in (commandline -opc)[2..-1]"]
    lines += [f'        contains -- "$typed $word" {titles}; and set typed "$typed $word"', "    end"]
    lines += ['    test "$typed" = "$argv"', "end"]
    for one in program.with_all_below():
        start = f"complete -c {name} -n {text(f'__{name}_is_at {one.title}')}"
        lines += [f"{start} -f -a {word} -d {text(meaning)}" for word, meaning in subcommands(one)]
        lines += [f"{start} -l {flag[2:]} -d {text(meaning)}" for flag, meaning in long_flags(one)]
    return "\n".join(lines) + "\n"
