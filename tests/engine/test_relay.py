"""Who may download through the relay that adds a mirror's password."""

import os
import shlex
import subprocess
import sys
from base64 import b64encode

import pytest

from matrixbuild.run.prefix.installers import RELAY
from support import mirror

ASK = 'exec 3<>/dev/tcp/127.0.0.1/$0; printf "GET /pypi/own/ HTTP/1.0\\r\\n\\r\\n" >&3; cat <&3'


@pytest.mark.skipif(os.getuid() != 0, reason="Only root can ask as another user.")
@pytest.mark.parametrize(("user", "is_served"), [(0, True), (65534, True), (4321, False)])
def test_the_relay_serves_no_other_user_of_the_machine(tmp_path, user, is_served):
    mirror.add_wheel(tmp_path, "own", "1.0")
    with mirror.serve(tmp_path) as server:
        server.authorization = "Basic " + b64encode(b"me:sesame").decode()
        variables = {"UV_DEFAULT_INDEX": server.url.replace("//", "//me:sesame@")}
        command = [sys.executable, "-IB", RELAY, tmp_path / "cache"]
        with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as relay:
            try:
                port = shlex.split(relay.stdout.readline())[1].rpartition(":")[2].partition("/")[0]
                answer = subprocess.run(["bash", "-c", ASK, port], user=user, cwd="/", capture_output=True, text=True)
            finally:
                relay.kill()
    assert ("own-1.0" in answer.stdout) == is_served, answer
