import importlib
import sys

from learnscope.engine.runtime import jit

INNER = "from learnscope.engine.runtime.jit import subkernel\n@subkernel\ndef inner(): return {}\n"
OUTER = """from learnscope.engine.runtime.jit import kernel
from called import inner
@kernel
def outer(): return inner()
"""


def test_a_kernel_is_compiled_again_when_one_that_it_calls_changes(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "calling.py").write_text(OUTER)
    for answer in (1, 22):
        (tmp_path / "called.py").write_text(INNER.format(answer))
        importlib.invalidate_caches()
        jit._checksum.cache_clear()
        assert importlib.import_module("calling").outer() == answer
        del sys.modules["calling"], sys.modules["called"]
