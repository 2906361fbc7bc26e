import os
import subprocess
import sys

FIRST_RESULT = """
import os, sys
from learnscope.gui.cli.main import main
from learnscope.gui.results.view import ResultView
def report(*_unused, **_options):
    print(*sys.modules, flush=True)
    os._exit(0)
ResultView.show_result = report
main([])
"""
LIBRARIES = {"numba", "pandas", "scipy", "sklearn"}


def test_the_first_plot_waits_neither_for_heavy_libraries_nor_for_the_code_for_tables():
    command = [sys.executable, "-c", FIRST_RESULT]
    environment = os.environ | {"QT_QPA_PLATFORM": "offscreen"}
    loaded = subprocess.check_output(command, env=environment, text=True, timeout=60).split()
    assert "learnscope.engine.studies.bias_variance.study" in loaded
    assert not {*LIBRARIES, "learnscope.engine.data.table_source"} & {*loaded}
