"""Running many scripts in one Rscript, and reading back their variables."""

import os
import shutil
import subprocess

import pytest

needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")

_RUNNER = r"""
pdf(NULL)
for (file in list.files(pattern = "^[0-9]+[.]R$")) {
  scope <- new.env()
  found <- tryCatch({
    capture.output(suppressMessages(suppressWarnings(source(file, scope, encoding = "UTF-8"))))
    numbers <- Filter(function(x) is.numeric(x) && length(x) <= 400, as.list(scope))
    paste(names(numbers), sapply(numbers, function(x) paste(sprintf("%.17g", x), collapse = " ")))
  }, error = function(e) paste("!", gsub("\n", " ", conditionMessage(e))))
  writeLines(found, paste0(file, ".out"))
}
"""


class Variables(dict):
    """A script's numbers by name, each as a list. `error` is R's, if it stopped."""

    error = ""

    @property
    def lacks_a_package(self):
        return "there is no package called" in self.error


def run_all(scripts, folder):
    for number, script in enumerate(scripts):
        (folder / f"{number}.R").write_text(script, encoding="utf-8")
    (folder / "runner.R").write_text(_RUNNER)
    environment = os.environ | {"LC_ALL": "C.UTF-8", "R_ENABLE_JIT": "0", "OMP_NUM_THREADS": "1"}
    subprocess.run(["Rscript", "runner.R"], cwd=folder, env=environment, check=True, timeout=300)
    return [_read(folder / f"{number}.R.out") for number in range(len(scripts))]


def _read(path):
    variables = Variables()
    for line in path.read_text(encoding="utf-8").splitlines():
        name, _space, rest = line.partition(" ")
        if name == "!":
            variables.error = rest
        else:
            variables[name] = [float(word.replace("NA", "nan")) for word in rest.split()]
    return variables
