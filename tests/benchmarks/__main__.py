"""Print every benchmark, or those of the modules named, beside its target."""

import importlib
import os
import sys

# Peers and Learnscope get one thread each, set before NumPy loads.
os.environ |= {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
if sys.platform == "linux" and "DISPLAY" not in os.environ:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

AGAINST_PEERS = (
    *("computing", "neighbours", "reading", "dates", "preparing", "looking", "linear"),
    *("trees", "ensembles", "resampling", "bootstrap", "subsets", "smoothers", "tuning", "writing"),
    "solvers",
    "animating",
    "boosting",
)
AS_USERS_RUN_IT = ("dragging", "starting", "sweep", "interfaces")

print("| Work | Learnscope | Peer | Ratio | Target |\n|---|--:|---|--:|---|")
for name in sys.argv[1:] or AGAINST_PEERS + AS_USERS_RUN_IT:
    os.environ["LEARNSCOPE_THREADS"] = "1" if name in AGAINST_PEERS else ""
    for row in importlib.import_module(f"tests.benchmarks.{name}").rows():
        print(row, flush=True)
