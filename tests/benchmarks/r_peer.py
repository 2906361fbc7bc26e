"""R as a peer. Its own clock times it, so starting R and passing it the data are not counted."""

import json
import shutil
import subprocess

_SCRIPT = """
inputs <- jsonlite::fromJSON(file("stdin"))
invisible(list2env(inputs, globalenv()))
suppressPackageStartupMessages({{ {setup} }})
work <- function() {{ {work} }}
answer <- work()
times <- replicate({runs}, {{
  start <- Sys.time()
  work()
  as.numeric(Sys.time() - start, units = "secs")
}})
cat("\\n", jsonlite::toJSON(list(answer = answer, seconds = median(times)), digits = NA))
"""


def has_r(*packages):
    """Whether R is installed, with jsonlite and these packages."""
    loading = "; ".join(f"library({package})" for package in ("jsonlite", *packages))
    return bool(shutil.which("Rscript")) and not _rscript(loading).returncode


def skipped(work):
    """The row of a benchmark that cannot run without R."""
    return f"| {work} | | skipped: needs R and its packages | | |"


def time_in_r(work, setup="", runs=3, **arrays):
    """The value of the R code `work`, and its median time after one run to warm up.

    Each array is a vector or a matrix of that name in R. `setup` is not timed.
    """
    inputs = json.dumps({name: array.tolist() for name, array in arrays.items()})
    process = _rscript(_SCRIPT.format(setup=setup, work=work, runs=runs), inputs)
    assert not process.returncode, process.stderr
    result = json.loads(process.stdout.splitlines()[-1])  # the work may print too
    return result["answer"], result["seconds"][0]


def _rscript(code, inputs=""):
    command = ["Rscript", "--vanilla", "-e", code]
    return subprocess.run(command, input=inputs, capture_output=True, text=True, check=False)
