import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.servers import TOKEN, memarch_serving

pytestmark = pytest.mark.integration


def test_typescript_clients_on_stdio_and_http_share_one_memory(tmp_path):
    script = shutil.copy(Path(__file__).with_name("typescript_client.mjs"), tmp_path)
    install = ["npm", "install", "--prefix", ".", "--no-audit", "--no-fund", "--ignore-scripts"]
    subprocess.run([*install, "@modelcontextprotocol/sdk@1.32"], cwd=tmp_path, check=True)
    with memarch_serving(tmp_path) as address:
        command = ["node", script, Path(sys.executable).with_name("memarch"), f"{address}/mcp", TOKEN]
        told = json.loads(subprocess.check_output(command, timeout=120))
    assert (told["tools"], told["junk"]["outcome"], told["kept"]["outcome"]) == (6, "rejected", "stored")
    assert told["replaced"]["retired"] == [told["kept"]["id"]]
    assert [hit["text"] for hit in told["recalled"]["hits"]] == ["User moved to Quedlinburg"]
