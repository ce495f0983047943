from evals.bench import Section, run_sections
from evals.benchmarks.limits import Aim, report


def test_a_broken_section_fails_the_run_and_the_others_still_run(tmp_path, capfd):
    (file := tmp_path / "a file.json").write_text('"printed"')
    sections = {"broken": Section("json.tool {locomo}.gone"), "whole": Section("json.tool {locomo}")}
    assert run_sections(sections, {"locomo": file}) == 1
    printed = capfd.readouterr().out
    assert '"printed"' in printed
    assert [line.split()[:2] for line in printed.splitlines()[-2:]] == [["broken", "FAILED"], ["whole", "passed"]]


def test_a_section_without_its_data_is_skipped_and_says_why(capfd):
    section = Section("json.tool {locomo}", {"MEMARCH_CHROMA_URL": "{chroma_url}"})
    assert run_sections({"recall": section}, {"locomo": None, "chroma_url": None, "longmemeval": None}) == 0
    assert capfd.readouterr().out.endswith("skipped: it needs --locomo and --chroma-url\n")


def test_a_section_sees_none_of_the_users_settings(monkeypatch, tmp_path, capfd):
    (tmp_path / "shown.py").write_text("import os; print([name for name in os.environ if 'MEMARCH' in name])")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("MEMARCH_DATABASE_URL", "the user's own")
    assert Section("shown", {"MEMARCH_MODEL": "none"}).run({})
    assert capfd.readouterr().out.endswith("['MEMARCH_MODEL']\n")


def test_a_figure_over_its_limit_fails_unless_it_is_a_known_miss():
    assert [report([("ms", 3, limit)]) for limit in (None, 3, 2, Aim(2))] == [0, 0, 1, 0]
