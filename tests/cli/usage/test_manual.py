"""Keeps the help, the manuals and the shells' completions in step with what they describe."""

import os
import pty
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from harness import TIMEOUT, TestCase, main

ROOT = Path(__file__).resolve().parents[3]
BASH_COMPLETION = Path("/usr/share/bash-completion/bash_completion")


class Option(NamedTuple):
    letter: str  # "" if it has none
    takes_value: bool
    words: frozenset[str] = frozenset()  # its fixed values


Options = dict[str, Option]  # by long name


def source(name: str) -> str:
    return (ROOT / name).read_text()


def words_in(text: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", text))


def listed_words(text: str) -> frozenset[str]:
    """The words of the list, such as "a, b or c", that the text starts with."""
    found = re.match(r"\w+(?:, \w+)* or \w+|all(?=, or )", text)
    return words_in(found[0] if found else "") - {"or"}


def in_help(text: str) -> Options:
    entries = re.findall(r"^  (?:-(\w),|   ) --([a-z-]+)(?:\[=\w+\])?( [A-Z]\S*)?\s+(.*)",
                         text, re.M)
    return {name: Option(letter, bool(value), listed_words(rest if value else ""))
            for letter, name, value, rest in entries}


def in_manual(text: str) -> Options:
    """The fixed values are the entry's Cm words, unless those are only examples."""
    entries = re.findall(r"^\.It (?:Fl (\w) , )?Fl -([a-z-]+)( Ar )?.*\n((?:(?!\.It|\.El).*\n)*)",
                         text, re.M)
    return {name: Option(letter, bool(value), words_in(
                " ".join(re.findall(r"^\.Cm (.*)", body, re.M))
                if value and "such as\n.Cm" not in body else ""))
            for letter, name, value, body in entries}


def in_bash(text: str) -> Options:
    """The letters of options without a value are only offered, so they pair with no name."""
    options = {name: Option("", False) for name in re.findall(r"--([a-z-]+)", bash_offers(text))}
    for patterns, action in re.findall(r"^    (-.*?)\) (.*);;$", text, re.M):
        for letter, name in re.findall(r"(?:(?<!\S)-(\w) \| )?--([a-z-]+)", patterns):
            options[name] = Option(letter, True, words_in("".join(action.split("'")[1:])))
    return options


def bash_offers(text: str) -> str:
    return text.partition("_avdenoise_offer '\n")[2].partition("'")[0]


def in_zsh(text: str) -> Options:
    backends = " ".join(re.findall(r"default:\((\w+)\)", text) + re.findall("compadd - (.*)", text))
    text = text.replace(":_avdenoise_backends", f":({backends})")
    entries = re.findall(r"(?:\{-(\w)\+?,)?--([a-z-]+)(=?)(?:\}')?\[.*\](?::.*:\((.*)\))?", text)
    return {name: Option(letter, bool(value), words_in(words))
            for letter, name, value, words in entries}


def in_fish(text: str) -> Options:
    text = text.replace("(__avdenoise_backends ", "").replace("(__fish_complete_directories)", "")
    entries = re.findall(r"^complete -c avdenoise(?: -s (\w))? -l (\S+)( -[xr])?(?: -a '(.*?)')?",
                         text, re.M)
    return {name: Option(letter, bool(value), words_in(words))
            for letter, name, value, words in entries}


class OptionsTestCase(TestCase):
    maxDiff = None
    known: Options = {}

    def complaint(self, *arguments: str) -> str:
        return self.denoise(*arguments, status=2).stderr.decode()

    def accepted(self) -> Options:
        """The program cannot list its options, so they come from its table, and their words from
        its complaint about a wrong one."""
        if not self.known:
            text = source("src/cli/options/option_table.c")
            takes_value = dict(re.findall(r"OptionKind (\w+) = \{(\w+)", text))
            table = re.findall(r"""\{"([a-z-]+)", &(\w+), (?:'(\w)'|0)""", text)
            self.assertEqual(len(table), text.count('\n    {"'))
            self.known.update({name: Option(letter, True, self.words_of(name))
                               if takes_value[kind] == "required_argument"
                               else Option(letter, False)
                               for name, kind, letter in table})
        return self.known

    def words_of(self, name: str) -> frozenset[str]:
        complaint = self.complaint(f"--{name}=?")
        found = re.search(r"is not (one of .*|auto or .*|all(?=,))", complaint)
        return words_in(re.sub("one of|or a list of| and", "", found[1]) if found else "")


class Descriptions(OptionsTestCase):
    def assert_in_step(self, described: Options, accepted: Options) -> None:
        self.assertEqual(set(described.items()), set(accepted.items()))

    def test_the_program_takes_the_options_of_its_table(self) -> None:
        for name, option in self.accepted().items():
            if option.takes_value:
                self.assertIn(f"--{name}: a value is missing", self.complaint(f"--{name}"))
            elif name in ["dust", "deflicker", "preview"]:
                self.assertIn(f"--{name}: '?' is not", self.complaint(f"--{name}=?"))
            else:
                self.assertIn(f"--{name}: this option takes no", self.complaint(f"--{name}=1"))

    def test_help(self) -> None:
        self.assert_in_step(in_help(self.denoise("--help").stdout.decode()), self.accepted())

    def test_manual(self) -> None:
        self.assert_in_step(in_manual(source("man/avdenoise.1")), self.accepted())

    def test_bash(self) -> None:
        text = source("completions/bash/avdenoise")
        self.assert_in_step(in_bash(text), {
            name: option if option.takes_value else Option("", False)
            for name, option in self.accepted().items()})
        self.assertCountEqual(bash_offers(text).split(), [
            *(f"--{name}" for name in self.accepted()),
            *(f"-{option.letter}" for option in self.accepted().values() if option.letter)])

    def test_zsh(self) -> None:
        self.assert_in_step(in_zsh(source("completions/zsh/_avdenoise")), self.accepted())

    def test_fish(self) -> None:
        self.assert_in_step(in_fish(source("completions/fish/avdenoise.fish")), self.accepted())


class Shells(OptionsTestCase):
    # What is typed before the tab, and the last word after it.
    CASES = {
        "--chroma-s": "--chroma-strength",
        "--preset=sl": "--preset=slow",
        "--preset veryf": "veryfast",
        "-yp m": "medium",
        "-a n": "nlmeans",
        "--backend=vu": "--backend=vulkan",
        "-b cuda,c": "cuda,cpu",
        "--backend=vulkan,r": "--backend=vulkan,rocm",
        "-b cpu,aut": "cpu,aut",
        "mo": "movie.mkv",
        "--dither mo": "movie.mkv",
        "movie.mkv ta": "take.tbl",
        "--grain-table ta": "take.tbl",
        "--grain-table=ta": "--grain-table=take.tbl",
        "-O cl": "clean",
        "--output-dir=cl": "--output-dir=clean",
        "--strength mo": "mo",
    }

    def prepare(self, shell: str) -> None:
        if not shutil.which(shell):
            self.skipTest(f"{shell} is not installed")
        for name in "movie.mkv", "take.tbl", "clip.mkv":
            Path(name).touch()
        Path("clean").mkdir()
        self.environment = {"PATH": os.environ["PATH"], "HOME": os.environ["XDG_CACHE_HOME"],
                            "TERM": "dumb", "LC_ALL": "C"}

    def type_into(self, command: list[str], setup: str) -> list[str]:
        """Types each case, a tab and Enter at a terminal, where avdenoise records its last word."""
        record = 'avdenoise() { printf "%s\\n" "${@: -1}" >>words; }'
        lines = [setup, record, *(f"avdenoise {typed}\t" for typed in self.CASES), "exit 0\n"]
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        with subprocess.Popen(command, stdin=terminal, stdout=terminal, stderr=terminal,
                              env=self.environment, start_new_session=True) as shell:
            os.close(terminal)
            os.write(keyboard, "\n".join(lines).encode())
            try:  # This takes what the shell prints, until it exits.
                subprocess.run(["cat"], stdin=keyboard, capture_output=True, timeout=TIMEOUT)
            finally:
                shell.kill()
        return Path("words").read_text().splitlines()

    def assert_completed(self, words: list[str]) -> None:
        self.assertEqual(dict(zip(self.CASES, (word.rstrip("/=,") for word in words))), self.CASES)

    def test_bash_completes(self) -> None:
        self.prepare("bash")
        if not BASH_COMPLETION.exists():
            self.skipTest("bash-completion is not installed")
        script = shlex.quote(str(ROOT / "completions/bash/avdenoise"))
        self.assert_completed(self.type_into(["bash", "--norc", "-i"],
                                             f". {BASH_COMPLETION}; . {script}"))

    def test_zsh_completes(self) -> None:
        self.prepare("zsh")
        folder = shlex.quote(str(ROOT / "completions/zsh"))
        self.assert_completed(self.type_into(
            ["zsh", "-f", "-i"], f"fpath=({folder} $fpath); autoload compinit; compinit -u -D"))

    def test_fish_completes(self) -> None:
        self.prepare("fish")
        # fish completes only commands that exist.
        script = ("function avdenoise; end; source $argv[1]; for typed in $argv[2..-1];"
                  " echo (complete -C \"avdenoise $typed\" | string replace -r '\\t.*' ''); end")
        offers = subprocess.run(
            ["fish", "-c", script, "--", ROOT / "completions/fish/avdenoise.fish", *self.CASES],
            env=self.environment, stdout=subprocess.PIPE, text=True, check=True, timeout=TIMEOUT)
        self.assert_completed([offer or typed.split()[-1]
                               for typed, offer in zip(self.CASES, offers.stdout.splitlines())])


class Library(TestCase):
    def setUp(self) -> None:
        super().setUp()
        self.header = re.sub(r"/\*.*?\*/", "", source("src/avdenoise.h"), flags=re.S)
        self.synopsis, _, self.text = source("man/libavdenoise.3").partition(".Sh DESCRIPTION")

    def test_the_page_describes_every_name_and_no_other(self) -> None:
        name = r"\b(?:avd|AVD)_\w+"
        self.assertIn("avd_denoiser_send", self.header)
        self.assertEqual(set(re.findall(name, self.text)), set(re.findall(name, self.header)))

    def test_the_page_describes_every_member(self) -> None:
        bodies = "".join(re.findall(r"typedef struct \w+ \{(.*?)\}", self.header, re.S))
        members = set(re.findall(r"(\w+)(?:\[\w+\])*[,;]", bodies))
        self.assertIn("first_frame", members)
        self.assertEqual(members - words_in(" ".join(re.findall(r"\bFa .*", self.text))), set())

    def test_the_synopsis_has_the_prototypes(self) -> None:
        def tokens(text: str) -> tuple[str, ...]:
            return tuple(re.findall(r"\w+|\*", re.sub(r"^\.\w+", "", text, flags=re.M)))

        declared = re.findall(r"^(?!typedef)\w[\w *]*avd_\w+\(.*?\);", self.header, re.M | re.S)
        self.assertEqual(set(map(tokens, self.synopsis.split(".Ft")[1:])),
                         set(map(tokens, declared)))
        self.assertEqual(set(re.findall(r"^\.Nm (avd\w+)", self.synopsis, re.M)),
                         set(re.findall(r"(avd_\w+)\(", "".join(declared))))


class Pages(TestCase):
    def test_installed_pages_link_only_to_installed_files(self) -> None:
        names = source("docs/local.mk").partition("=")[2].replace("\\", "").split()
        names += re.findall(r"examples/\S+", source("examples/local.mk"))
        installed = {ROOT / name for name in names}
        linked = {(page.parent / link).resolve() for page in installed if page.suffix == ".md"
                  for link in re.findall(r"\]\(([^#:)]+)[#)]", page.read_text())}
        self.assertIn(ROOT / "docs/gpu.md", linked)
        self.assertEqual(linked - installed, set(), "add these to docs/local.mk")


if __name__ == "__main__":
    main()
