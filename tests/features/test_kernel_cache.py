import shutil
import subprocess
import sys
from pathlib import Path

import texsom.core

CALLER = """
from ..kernels.compiling import compiled
from .callee import answer

@compiled
def ask():
    return answer()
"""


def test_a_cached_kernel_follows_a_change_in_another_file(tmp_path):
    core, copy = Path(texsom.core.__file__).parent, tmp_path / "twin"
    shutil.copytree(core / "kernels", copy / "kernels", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(core / "arrays.py", copy)
    (copy / "features").mkdir()
    (copy / "features/caller.py").write_text(CALLER)

    def ask(number):
        (copy / "features/callee.py").write_text(f"import numba\n@numba.njit\ndef answer():\n    return {number}\n")
        code = "from twin.features.caller import ask; print(ask(), sum(ask.stats.cache_hits.values()))"
        return subprocess.check_output([sys.executable, "-B", "-c", code], cwd=tmp_path, text=True).split()

    assert [ask(1), ask(1), ask(2)] == [["1", "0"], ["1", "1"], ["2", "0"]]
