import io
import os
import shutil
import subprocess

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from learnscope.engine.export.numbers import numbers_file, plain_names
from learnscope.engine.results.result import Axis, Column, Plot, Table
from learnscope.engine.runtime.progress import run_to_end

KEYS = ["x₁", "95 % low", "a b", "a-b", "if", "NA", "", "=1+1", "가격 (원)", "σ²"]
NAMES = ["x1", "x95_low", "a_b", "a_b_2", "if_", "NA_", "x", "x1_1", "가격_원", "σ2"]


def file_of(keys, suffix="csv"):
    numbers = Table("t", "", [Column(key, "Bias² (%)", [1.5]) for key in keys])
    plot = Plot("p", "", Axis("", 0, 1), Axis("", 0, 1), [], numbers=numbers)
    return run_to_end(numbers_file(plot, suffix))


def test_pandas_reads_the_names_unchanged_and_a_page_keeps_the_labels():
    assert list(pd.read_csv(io.BytesIO(file_of(KEYS)))) == NAMES
    assert file_of(["series", "x"]).startswith(b"series,x")
    assert "Bias² (%)" in file_of(["x"], "md").decode()


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R")
def test_r_reads_the_names_unchanged(tmp_path):
    (tmp_path / "n.csv").write_bytes(file_of(KEYS))
    command = ["Rscript", "-e", 'cat(names(read.csv("n.csv")))']
    read = subprocess.check_output(command, cwd=tmp_path, env={**os.environ, "LC_ALL": "C.UTF-8"})
    assert read.decode().split() == NAMES


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.lists(st.text(max_size=4), max_size=6))
def test_plain_names_are_distinct_and_stay_as_they_are(keys):
    names = plain_names(keys)
    assert len(set(names)) == len(keys)
    assert all(name[0].isalpha() and name.replace("_", "").isalnum() for name in names)
