"""Runs the `console` examples of the README and the manual, and compares what they print."""

import os
import re
import subprocess
from pathlib import Path

from harness import PROGRAM, ROOT, CommandTest

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n", re.MULTILINE)


def pattern(expected):
    """A line of three dots stands for any lines."""
    return "".join(
        r"(?:.*\n)*" if line == "..." else re.escape(line.rstrip()) + r"[ \t]*\n"
        for line in expected.splitlines()
    )


class Examples(CommandTest):
    def run_page(self, page):
        folder = self.folder / page.stem
        folder.mkdir()
        (folder / "test_data").symlink_to(ROOT / "test_data")
        path = f"{Path(PROGRAM).parent}:{os.environ['PATH']}"
        for language, text in BLOCK.findall(page.read_text()):
            if named := language == "toml" and re.match(r"# (\S+\.toml)\n", text):
                (folder / named[1]).write_text(text)
            parts = COMMAND.split(text)[1:] if language == "console" else []
            for command, expected in zip(parts[::2], parts[1::2]):
                done = subprocess.run(
                    ["bash", "-c", command],
                    cwd=folder,
                    env={**os.environ, "PATH": path},
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.STDOUT,
                    text=True,
                    check=False,
                )
                self.assertTrue(
                    re.fullmatch(pattern(expected), done.stdout),
                    f"$ {command}\n{done.stdout[:4000]}",
                )
                self.assertTrue(done.returncode == 0 or "dnadice:" in expected, command)

    def test_examples(self):
        for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
            with self.subTest(page=page.name):
                self.run_page(page)

    def test_links_lead_to_files(self):
        for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
            for target in re.findall(r"\]\((?!https?:)([^)#]+)", BLOCK.sub("", page.read_text())):
                self.assertTrue((page.parent / target).exists(), f"{page.name}: {target}")
