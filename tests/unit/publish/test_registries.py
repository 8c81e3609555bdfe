import base64
import json
import threading
from datetime import datetime, timezone
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import certifi
import pytest
from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from matrixbuild.compat.facts import load_facts
from matrixbuild.matrix.model import Combination
from matrixbuild.publish.address import read_address, tag_for
from matrixbuild.publish.catalogue import Entry, Need, Pass, best
from matrixbuild.publish.repository import Repository
from matrixbuild.publish.sbom import sbom
from matrixbuild.util.errors import InputError, MachineError
from matrixbuild.util.network import Network
from support import web
from support.records import H100, T4, record


def entry(tag, cuda="11.8", torch="2.0.1", archs=("7.5", "9.0"), gpu=None, full=True):
    level = "verified" if gpu else "compiled"
    return Entry(
        tag=tag,
        digest="sha256:" + "0" * 64,
        content=tag,
        combination=Combination("3.10", "11", cuda, torch),
        base="nvidia",
        full=full,
        level=level,
        time=datetime(2026, 1, 1, tzinfo=timezone.utc),
        versions={"cuda": cuda, "torch": torch, "torch_archs": "sm_75 sm_80 sm_90"},
        passes=[Pass("minkowski", level, list(archs), gpu)],
    )


ENTRIES = [
    entry("on-t4", gpu=T4),
    entry("on-h100", torch="2.1.0", gpu=H100),
    entry("newest", cuda="13.0", torch="2.11.0", archs=["8.0"]),
    entry("plain", torch="2.5.1", gpu=T4, full=False),
]


@pytest.mark.parametrize(
    ("need", "tag"),
    [
        (Need(("minkowski",), "T4", "7.5", "550"), "on-t4"),
        (Need(("minkowski",), "H100", "9.0", "550"), "on-h100"),
        (Need(("minkowski",), "A100", "8.0", "580"), "newest"),
        (Need(("minkowski",), "A100", "8.0", "550"), None),
        (Need(("minkowski",), "P100", "6.0"), None),
        (Need(("deepspeed",)), None),
        (Need((), "T4", "7.5"), "plain"),
    ],
)
def test_the_best_proven_image_that_can_run_is_chosen(need, tag):
    found = best(ENTRIES, need, load_facts())
    assert (found and found.tag) == tag


@pytest.mark.parametrize(
    ("text", "address"),
    [("https://GHCR.io/Some-Owner/x/", "ghcr.io/some-owner/x"), ("localhost:5000/a", "localhost:5000/a")],
)
def test_a_repository_is_read_as_people_paste_it(text, address):
    assert str(read_address(text)) == address


@pytest.mark.parametrize("text", ["", "name", "host/a:tag", "me:secret@host/a", "host/a b", "host/../a"])
def test_anything_else_is_bad_input_that_repeats_no_password(text):
    with pytest.raises(InputError) as error:
        read_address(text)
    assert "secret" not in str(error.value)


@given(st.lists(st.text("ab", min_size=100, max_size=110), min_size=2, max_size=2, unique=True))
def test_long_ids_get_distinct_tags_that_keep_their_level(ids):
    one, other = (tag_for(id, "portable", "full", "compiled") for id in ids)
    assert one != other and len(one) <= 128 and one.endswith("-portable-full-compiled")


def test_pull_has_no_default_repository(cli, monkeypatch):
    monkeypatch.delenv("MATRIXBUILD_REGISTRY", raising=False)
    result = cli("pull")
    assert result.code == 2 and "--registry" in result.err


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["publish", "--key", "k"], 2, "Add --sign"),
        (["publish", "--sign", "--key", ""], 2, "--key is empty"),
        (["publish", "--sign", "--key", "-----BEGIN KEY-----secret"], 2, "not the key itself"),
        (["publish", "--sign"], 3, "need cosign"),
        (["pull", "--key", ""], 2, "--key is empty"),
        (["pull", "--identity", "me"], 2, "both --identity and --issuer"),
        (["pull", "--github-repository", "a/b"], 2, "both --identity and --issuer"),
        (["pull", "--key", "k", "--identity", "me", "--issuer", "i"], 2, "either --key"),
        (["pull", "--key", "k"], 3, "need cosign"),
    ],
)
def test_signing_that_cannot_work_stops_before_any_request(cli, monkeypatch, arguments, code, said):
    monkeypatch.setenv("PATH", "")
    with web.serve(lambda _: web.Answer(404)) as server:
        result = cli(*arguments, "--registry", f"{server.host}/a")
    assert (result.code, server.requests) == (code, [])
    assert said in result.err and "secret" not in result.err


def test_a_cosign_that_would_ask_sigstore_even_with_a_key_is_too_old(cli, tmp_path, monkeypatch):
    (tmp_path / "cosign").write_text("#!/bin/sh\necho 'GitVersion:    v2.6.0'\n")
    (tmp_path / "cosign").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with web.serve(lambda _: web.Answer(404)) as server:
        result = cli("pull", "--key", "k", "--registry", f"{server.host}/a")
    assert result.code == 3 and "This one is 2.6.0" in result.err


@pytest.mark.parametrize(
    ("pretty_name", "name", "version"),
    [
        ("Debian GNU/Linux 12 (bookworm)", "debian", "12"),
        ("Ubuntu 22.04.4 LTS", "ubuntu", "22.04"),
        ("Debian GNU/Linux forky/sid", "debian", ""),
    ],
)
def test_an_sbom_names_the_system_as_advisories_do(pretty_name, name, version):
    build = replace(record("built", "build"), versions={"os": pretty_name}, packages={"apt": {"patch": "2.7"}})
    text = sbom(build, "sha256:0").decode()
    assert JsonStrictValidator(SchemaVersion.V1_5).validate_str(text) is None
    package, system = json.loads(text)["components"]
    assert (system["type"], system["name"], system["version"]) == ("operating-system", name, version)
    assert package["purl"] == f"pkg:deb/{name}/patch@2.7" + (f"?distro={name}-{version}" if version else "")


def test_an_sbom_names_the_source_packages_that_advisories_are_filed_under():
    packages = {
        "apt": {"libc6": "2.36-9", "bsdutils": "1:2.38.1-5"},
        "apt-source": {"libc6": "glibc", "bsdutils": "util-linux (2.38.1-5)"},
    }
    text = sbom(replace(record("built", "build"), versions={"os": "Debian 12"}, packages=packages), "sha256:0").decode()
    assert JsonStrictValidator(SchemaVersion.V1_5).validate_str(text) is None
    *found, _ = json.loads(text)["components"]
    assert [each["purl"].partition("upstream=")[2] for each in found] == ["glibc", "util-linux%402.38.1-5"]
    sources = [[item["value"] for item in each["properties"]] for each in found]
    assert sources == [["glibc", "2.36-9"], ["util-linux", "2.38.1-5"]]


class TokenRegistry(BaseHTTPRequestHandler):
    """Asks for a token as GHCR does, and is overloaded for a while: Debian's registry does neither."""

    def do_GET(self):
        login, headers, body = self.headers.get("Authorization"), {}, {"tags": ["a"], "token": "granted"}
        if self.path.startswith("/token"):
            code = 200 if login == "Basic " + base64.b64encode("me:pä".encode()).decode() else 401
        elif login != "Bearer granted":
            realm = f"http://127.0.0.1:{self.server.server_port}/token"
            code, headers = 401, {"WWW-Authenticate": f'Bearer realm="{realm}",scope="repository:a:pull,push"'}
        else:
            code = self.server.answers.pop()
        self.send_response(code)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


def test_a_token_is_fetched_and_a_passing_fault_is_retried(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), TokenRegistry) as server:
        server.answers = [200, 503]
        threading.Thread(target=server.serve_forever, daemon=True).start()

        def tags(password):
            monkeypatch.setenv("MATRIXBUILD_REGISTRY_USER", "me")
            monkeypatch.setenv("MATRIXBUILD_REGISTRY_PASSWORD", password)
            address = read_address(f"127.0.0.1:{server.server_port}/a")
            return list(Repository(address, Network(), Path(certifi.where())).tags())

        assert tags("pä") == ["a"]
        with pytest.raises(MachineError, match="refused the login"):
            tags("wrong")
        server.shutdown()
