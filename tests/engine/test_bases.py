import io
import tarfile
from dataclasses import replace

import pytest

from support import registries

pytestmark = pytest.mark.xdist_group("bases")  # They share the tag below.

# No real image has this patch release, so tagging it can hide nobody's.
TAG = "nvidia/cuda:11.8.9-cudnn8-devel-ubuntu22.04"


@pytest.fixture(scope="module")
def registry_host(tiny_base):
    with registries.serve(tiny_base) as running:
        yield running.host


def use_patch_release(project):
    entry = f"{{python: {project.python}, gcc: 11, cuda: 11.8.9, torch: 2.5.1}}"
    project.write("matrix.yaml", f"combinations: [{entry}]\nchecks: [gate]")
    project.flags = project.flags[2:]  # Without --base-image.


def test_a_mirrored_base_is_found_and_pulled(engine, registry_host):
    reference, data = f"{registry_host}/nvidia/cuda:tiny", io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("empty"))
    engine.client.api.import_image_from_data(data.getvalue(), *reference.rsplit(":", 1))
    content = engine.image(reference).content
    engine.push(engine.image(reference), f"{reference}-pushed", None)
    engine.client.images.remove(reference)
    reference += "-pushed"

    assert engine.presence(reference) == "present"
    assert engine.presence(f"{registry_host}/{TAG}") == "gone"
    assert engine.pull(reference).content == content
    engine.client.images.remove(reference)


@pytest.fixture
def on_x86(engine):
    if engine.traits.architecture != "x86_64":
        pytest.skip("The nvidia and portable bases are refused on this architecture.")


@pytest.mark.usefixtures("on_x86")
@pytest.mark.parametrize("inherits", [False, True], ids=["plain", "with-label-and-digest"])
def test_a_stand_in_under_nvidias_name_is_not_recorded_as_nvidia(project, engine, tiny_base, inherits, monkeypatch):
    use_patch_release(project)
    engine.tag(engine.image(tiny_base), TAG)
    if inherits:  # As Podman and the containerd store show an image that was built on NVIDIA's.
        found, labels = type(engine).image, {"maintainer": "NVIDIA CORPORATION"}
        derived = replace(engine.image(TAG), labels=labels, digests=(f"nvidia/cuda@sha256:{'0' * 64}",))
        traits = replace(engine.traits, digests_local_images=True)
        monkeypatch.setattr(type(engine), "image", lambda self, name: derived if name == TAG else found(self, name))
        monkeypatch.setattr(type(engine), "traits", traits)
        monkeypatch.setattr(type(engine), "presence", lambda *_: "gone")
    try:
        result = project.run("--base", "nvidia")
    finally:
        engine.untag(TAG)
    assert (result.row("gate")["status"], result.row("gate")["base"]) == ("compiled", "custom")
    assert "is not NVIDIA's" in result.err


@pytest.mark.usefixtures("on_x86")
def test_only_auto_switches_to_the_portable_base_and_it_says_so(project, registry_host, tiny_base):
    use_patch_release(project)
    project.write("templates/stages/base-portable.j2", f"FROM {tiny_base} AS base\n")
    named = project.run("--base", "nvidia", "--registry-mirror", registry_host)
    assert (named.code, named.row("build")["cause"]) == (3, "base-image-missing")
    automatic = project.run("--registry-mirror", registry_host)
    assert f"the tag {TAG} is gone, so the portable base is used" in automatic.err
    assert automatic.row("gate")["base"] == "portable"


def test_a_base_image_that_the_engine_has_needs_no_registry(project, tiny_base, monkeypatch):
    """As on a new machine, where the engine holds no Debian image to fetch the installers in."""
    monkeypatch.setattr("matrixbuild.run.build.bases.root_reference", lambda _: "matrixbuild-test:absent")
    project.write("templates/stages/tools.j2", "FROM ${TOOLS_IMAGE} AS tools\n")
    project.matrix("gate")
    assert project.run("--registry-mirror", "127.0.0.1:9").statuses == {"gate": "compiled"}
