"""Runs the examples of the manual and of the README."""

import re
import runpy
from pathlib import Path

ROOT = Path(__file__).parents[3]
RESTOCK = {"calls": [{"name": "restock", "arguments": {"jars": [{"key": "fig", "value": 2}]}}]}


def run(page, folder):
    blocks = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)
    (folder / "example.py").write_text("\n".join(blocks), encoding="utf-8")
    runpy.run_path(str(folder / "example.py"), run_name="__main__")


def test_the_manual(server, monkeypatch, tmp_path, capsys):
    answer = {"text": '{"other_properties": [{"key": "fig", "value": 2}]}'}
    scenario = server.scenario([RESTOCK, {"text": "Noted."}, RESTOCK, RESTOCK, answer])
    monkeypatch.setenv("ANTHROPIC_BASE_URL", scenario.url)
    run("docs/python.md", tmp_path)
    printed = capsys.readouterr().out.splitlines()
    assert (printed[0], printed[-1]) == ("Noted.", "restock {'jars': {'fig': 2}}")
    assert [request["status"] for request in scenario.requests] == [200] * 5


def test_the_readme(tmp_path, capsys):
    run("README.md", tmp_path)
    assert capsys.readouterr().out.endswith("{'jars': {'salt': 2}}\n")
