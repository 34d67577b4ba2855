import pytest

from tests.support import UV_CARD, Machine, fake_token

CARD = (
    "---\nkey: café\ntitle: Brew\nuse_when:\n  - it is morning\n---\nGrind first.\n\nThen pour.\n"
)


def counts(report):
    return report["added"], report["revised"], report["unchanged"]


def test_cards_arrive_as_drafts_and_a_second_run_adds_nothing(ome):
    ome.repo()
    (file := ome.folder / "c.jsonl").write_text('{"rule": "One."}\n\n{"rule": "Two."}\n')
    assert counts(ome.json("import", file)) == (2, 0, 0)
    assert counts(ome.json("import", file)) == (0, 0, 2)
    assert [card["scope"] for card in ome.json("list", "--status", "draft")] == [{}, {}]
    ome.run("reject", "two")
    ome.run("import", file, "--activate")
    assert ome.keys("list") == ["one"]


def test_one_bad_card_hides_no_other_and_is_named_with_file_and_line(ome):
    (folder := ome.folder / "cards").mkdir()
    lines = ['{"rule": "One."}', '{"rule": ', f'{{"rule": "{fake_token()}"}}', '{"rule": "Two."}']
    (folder / "a.jsonl").write_text("\n".join(lines))
    (folder / "b.md").write_text("---\nkey: k\ntitle: a: b\n---\nx")
    (folder / "c.md").write_bytes(CARD.encode("cp1252"))
    said = ome.run("import", folder, "--activate", code=1).stderr
    for place in (
        "a.jsonl:2: not JSON",
        "a.jsonl:3: the rule holds a",
        "b.md:3:",
        "c.md:2: not UTF",
    ):
        assert place in said
    assert sorted(ome.keys("list")) == ["one", "two"]


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CARD,
        CARD.replace("\n", "\r\n"),
        CARD.replace("é", "e\u0301"),
        "\n" + CARD.replace("---\n", "---  \n").replace("Grind", "\nGrind") + "\n\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_same_card(ome, saved):
    for text, expected in ((CARD, (1, 0, 0)), (saved, (0, 0, 1))):
        (file := ome.folder / "card.md").write_bytes(text.encode())
        assert counts(ome.json("import", file)) == expected


def test_an_edited_export_comes_back_as_a_revision(ome):
    ome.add(*UV_CARD)
    ome.add("Untouched.")
    ome.run("export", folder := ome.folder / "out")
    file = folder / "use-uv.md"
    for old, new in (("CI then", "the build"), ("the build", "the job")):
        file.write_text(file.read_text().replace(old, new))
        assert ome.error("export", folder)["code"] == "would_overwrite"
        assert counts(ome.json("import", folder)) == (0, 1, 1)
        assert counts(ome.json("import", folder)) == (0, 0, 2)
    statuses = [step["status"] for step in ome.json("history", "use-uv")]
    assert statuses == ["archived", "archived", "active"]
    ome.run("export", folder)


def test_an_old_export_undoes_nothing(ome):
    ome.add(*UV_CARD)
    ome.add("Doomed.")
    ome.run("export", folder := ome.folder / "out")
    ome.run("edit", "use-uv", "--rule", "Newer.")
    ome.run("forget", "doomed", "--yes")
    assert counts(ome.json("import", folder)) == (0, 0, 2)
    assert [card["rule"] for card in ome.json("list")] == ["Newer."]


def test_an_export_carries_ids_statuses_and_pins_to_another_home(ome, tmp_path):
    ome.repo()
    ome.add("One.", "--key", "../same", "--private")
    ome.add("Two.", "--key", "../SAME", "--draft")
    ome.add("Three.")
    ome.run("pin", "../same")
    ome.run("forget", "three", "--yes")
    ome.run("export", folder := ome.folder / "out")
    other = Machine(tmp_path / "other")
    other.run("import", folder)
    here, there = ({c["id"]: c for c in m.json("list", "--status", "all")} for m in (ome, other))
    assert len(list(folder.iterdir())) == 3 and here == there
