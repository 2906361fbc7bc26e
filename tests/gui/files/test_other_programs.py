"""The window opens the files of other statistical programs."""

import pandas as pd
import pyreadstat

from tests.gui.shell.test_data_tab import grid_of, open_file


def test_an_spss_file_shows_its_labels(user, tmp_path):
    frame = pd.DataFrame({"group": [2.0, 1, 2, 1], "y": [1.5, 2, 3, 4]})
    labels = {"group": {1: "placebo", 2: "drug"}}
    pyreadstat.write_sav(frame, tmp_path / "trial.sav", variable_value_labels=labels)
    user.open_tab("Data")
    open_file(user, tmp_path / "trial.sav")
    assert (user.values["rows"], grid_of(user).cells.text(0, 0)) == (4, "drug")
