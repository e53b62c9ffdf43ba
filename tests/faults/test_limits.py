import sys

import pytest
from studies.quick import DEADLINE

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
import texsom
ws = texsom.Workspace(sys.argv[1])
for wish in sys.argv[2:]:
    try:
        ws.run("grains", "huge", preset="petrov", **eval(f"dict({wish})"))
    except texsom.TexsomError as error:
        print(error)
print(len(ws.studies()), "studies")
"""
REFUSALS = {
    "topology='100000x100000'": "10,000,000,000 nodes; the limit is 10,000",
    "epochs=10**12": "less than or equal to 100000",
    "epochs=range(1, 10**12)": "the limit is 10,000 settings",
    "epochs=range(1, 9001), components=range(1, 9001)": "81,000,000 settings; the limit is 10,000",
    "epochs=range(1, 10001), repeats=101": "1,010,000 runs; the limit for one study is 1,000,000",
    "repeats=10**15": "repeats; the limit is 10,000",
}


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
def test_what_is_past_a_limit_is_refused_within_a_gigabyte_and_half_a_minute(grains, spawn, monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")
    printed, errors = spawn("-c", CAPPED, grains.files.root, *REFUSALS).communicate(timeout=DEADLINE)
    assert not errors
    for line, limit in zip(printed.splitlines(), [*REFUSALS.values(), "0 studies"], strict=True):
        assert limit in line
