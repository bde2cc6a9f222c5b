"""The server that `indecision.explore` starts, with a stand-in for Streamlit."""

import subprocess
import sys
from pathlib import Path

SERVER = """
import os, time
from indecision_app.web import lending

def start_app(options):
    (upload,) = lending._lent.values()
    print(upload.name, upload.data, os.path.samestat(os.fstat(0), os.stat(os.devnull)), flush=True)
    time.sleep(60)
    raise SystemExit(1)

lending.start_app = start_app
lending.serve()
"""


def test_the_server_frees_standard_input_and_still_leaves_with_its_lender():
    """On Windows, SciPy cannot load while a thread waits on standard input."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", SERVER], cwd=Path(__file__).parents[3], **pipes) as server:
        server.stdin.write(b"5 rows.csv\np\n0.5")
        server.stdin.flush()
        assert server.stdout.readline().strip() == rb"rows.csv b'p\n0.5' True"
        assert server.poll() is None
        server.stdin.close()
        assert server.wait(30) == 0
