from tests.analyzer.databases.test_questions import expected, fill, rows


def test_questions_on_settings_work_on_every_kind_of_store(project, any_store):
    workspace = fill(project, any_store, months=[1])
    assert rows(workspace, "setting", "region", name="buttons") == expected("buttons", 1, "region")
    history = rows(workspace, "setting-history", "none", name="compact")
    assert [row[1:] for row in history] == expected("compact", 1, "none")
    assert sum(row[1] for row in rows(workspace, "setups", "none", top="100")) == 29 + 11
