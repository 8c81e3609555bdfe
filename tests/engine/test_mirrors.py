import uuid

import pytest
import trustme

from support import mirror
from support.images import shell

OWN_ARCHIVE = "deb [trusted=yes] http://archive.invalid/debian ./"


@pytest.fixture
def site(tmp_path):
    """One tiny package for each installer."""
    folder = tmp_path / "site"
    mirror.add_wheel(folder / "simple", "extra", "1.0")
    mirror.add_wheel(folder / "whl/cu118", "torch", "2.5.1+cu118")
    mirror.add_conda_package(folder / "conda-forge", "tiny")
    mirror.add_deb(folder / "debian", "tiny-deb")
    return folder


def use_every_installer(project):
    project.matrix("gate", "apt: [tiny-deb]\npip: [extra]")
    sources = f"rm -f /etc/apt/sources.list.d/* && echo '{OWN_ARCHIVE}' >/etc/apt/sources.list"
    project.stage("system", f"RUN {sources} && touch /{uuid.uuid4()}")
    project.stage("python", "{{ run_online() }} conda /opt/tiny tiny")
    project.stage("torch", "{{ run_online() }} torch cu118 torch==2.5.1+cu118")


def mirror_flags(url):
    paths = {"apt": "", "conda": "/conda-forge", "pypi": "/simple", "torch": "/whl"}
    return [word for name, path in paths.items() for word in (f"--{name}-mirror", url + path)]


def test_mirrors_behind_a_private_ca_are_used_and_stay_out_of_the_image(project, site, engine):
    use_every_installer(project)
    authority = trustme.CA()
    authority.cert_pem.write_to_path(project.folder / "ca.pem")
    with mirror.serve(site, authority.issue_cert("127.0.0.1")) as server:
        refused = project.run(*mirror_flags(server.url))
        assert (refused.code, refused.row("build")["cause"]) == (3, "certificate")
        result = project.run(*mirror_flags(server.url), "--ca", "ca.pem")
    assert result.code == 0, result.out
    (tag,) = result.json["images"]
    present = "dpkg -s tiny-deb && cat /opt/tiny/tiny.txt && python -c 'import torch, extra'"
    assert shell(engine, tag, present)[0] == 0

    address, certificate = f"127.0.0.1:{server.server_port}", authority.cert_pem.bytes().splitlines()[3].decode()
    search = f"grep -rlF -e {address} -e {certificate} /etc /opt /var /root /tmp /run /home /usr/local/lib"
    assert shell(engine, tag, f"{search} 2>/dev/null || true") == (0, "")
    assert address not in str(engine.client.api.history(tag)) + str(project.records())
    # The settings are in no key either, so another mirror redoes nothing.
    assert project.redone()[1] == set()


def test_a_proxy_carries_every_download(project, site):
    use_every_installer(project)
    with mirror.serve(site) as proxy:
        # A new name each time, or the download cache of an earlier run would answer.
        result = project.run(*mirror_flags(f"http://{uuid.uuid4().hex}.invalid"), "--proxy", proxy.url)
    assert result.code == 0, result.out
    assert {path.split("/")[3] for path in proxy.requests} == {"debian", "conda-forge", "simple", "whl"}


def test_finished_downloads_outlive_a_failed_build(project, site):
    name = f"kept{uuid.uuid4().hex}"
    mirror.add_wheel(site / "simple", name, "1.0")
    project.matrix("gate")
    with mirror.serve(site) as server:
        # Both downloads are in one step, so the second try cannot get the first from a layer.
        project.stage("torch", f"{{{{ run_online() }}}} pip {name} && UV_HTTP_RETRIES=0 sh /setup/install.sh pip extra")
        server.broken.add("extra")
        failed = project.run(*mirror_flags(server.url))
        assert (failed.code, failed.row("build")["cause"]) == (3, "network")
        assert sum(path == "/simple/extra/" for path in server.requests) == 3
        server.broken.clear()
        server.requests.clear()
        assert project.run(*mirror_flags(server.url)).code == 0
    assert [path for path in server.requests if name in path and path.endswith(".whl")] == []


def test_latest_follows_a_new_release(project, site):
    project.write("matrix.yaml", f"combinations: [{{python: {project.python}, gcc: 11, cuda: 11.8, torch: latest}}]")
    (project.folder / "templates/stages/torch.j2").unlink()
    for name in ("numpy", "torchvision"):
        mirror.add_wheel(site / "simple", name, "1.0")
    mirror.add_wheel(site / "simple", "setuptools", "90.0")
    mirror.add_wheel(site / "simple", "wheel", "1.0")
    installed = []
    with mirror.serve(site) as server:
        for release in ("2.5.1+cu118", "2.99.0+cu118"):
            mirror.add_wheel(site / "whl/cu118", "torch", release)
            assert project.run(*mirror_flags(server.url), "--check", "gate").code == 0
            installed.append(max(project.records().values(), key=lambda each: each["time"])["packages"]["pip"]["torch"])
    assert installed == ["2.5.1+cu118", "2.99.0+cu118"]
