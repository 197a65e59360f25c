"""Try the protocol on a real server: python -m benchmarks.llm_server STEP --data DATA

llama_cpp  starts llama-server on loopback with the model file that GGUF names, and has it read one short list
"""

import os
import socket
import subprocess
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from benchmarks.conflict_scan import OPTIONS, OWN_DATA, as_read, model, pure
from benchmarks.llm_conflicts import figures, positions
from benchmarks.steps import run_step
from pairsift.llm.answers import Failure
from pairsift.llm.options import KEY_VARIABLE, LlmOptions
from pairsift.readers.corpus import read_corpus
from pairsift.scans.conflicts.candidates import BUNDLED_RETRIEVER, find_candidates
from pairsift.scans.conflicts.scan import score_candidates
from pairsift.scans.conflicts.second_opinion import combine, read_lists

SHORT_LIST = "split merge.pdf"
KEY = "a-key-for-this-benchmark"


@contextmanager
def llama_server(model_file: str) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["llama-server", "--model", model_file, "--host", "127.0.0.1", "--port", str(port), "--api-key", KEY]
    limits = ["--ctx-size", "4096", "--parallel", "1", "--threads", "1", "--seed", "0"]
    with subprocess.Popen([*command, *limits], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{port}/health", timeout=30):
                    break
                time.sleep(0.5)
            assert process.poll() is None, "llama-server has exited"
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.terminate()


def llama_cpp(data: Path) -> None:
    requirements, pairs = read_corpus([OWN_DATA / "development"], pure(data))
    rows = as_read(requirements[requirements["document"] == SHORT_LIST])
    gold = positions(pairs[(pairs["document"] == SHORT_LIST) & (pairs["label"] == "conflict")], rows)
    scored = score_candidates(rows, find_candidates(rows, OPTIONS, BUNDLED_RETRIEVER), model(), OPTIONS)
    with llama_server(os.environ["GGUF"]) as url:
        uncached_name = f"small-{time.time_ns()}"
        llm = LlmOptions(model=uncached_name, url=url, answer_tokens=300, parallel=1)
        os.environ[KEY_VARIABLE] = "a-wrong-key"
        _, denied = read_lists(rows, scored, OPTIONS, llm)
        assert denied.failures == {Failure.DENIED: 1, Failure.NOT_SENT: 1}, denied.notice()
        os.environ[KEY_VARIABLE] = KEY
        verdicts, usage = read_lists(rows, scored, OPTIONS, llm)
    # The server holds even the smallest model to the schema, so only the content of its answer can be at fault.
    assert set(usage.failures) <= {Failure.UNFOUNDED, Failure.CUT_OFF} and usage.answer_tokens, usage.notice()
    print(usage.notice(), usage.summary()["figures"], sep="\n")
    print("local:", figures(scored, gold, rows.index))
    print("combined:", figures(combine(rows, scored, verdicts, None, llm.weight), gold, rows.index))


if __name__ == "__main__":
    run_step(__doc__, llama_cpp)
