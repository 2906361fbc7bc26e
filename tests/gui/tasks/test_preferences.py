from learnscope.gui.tasks.preferences import Preferences


def test_recent_files_are_the_ten_newest_and_none_stands_twice(qsettings, tmp_path):
    preferences = Preferences(qsettings)
    for number in [*range(12), 5]:
        preferences.add_recent_file(tmp_path / f"{number}.csv")
    assert [int(path.stem) for path in preferences.recent_files] == [5, 11, 10, 9, 8, 7, 6, 4, 3, 2]


def test_a_damaged_geometry_is_ignored(qsettings):
    qsettings.setValue("geometry", "not bytes")
    assert Preferences(qsettings).geometry is None
