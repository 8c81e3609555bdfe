"""Debian's docker-registry on loopback."""

import json
import socket
from contextlib import contextmanager
from dataclasses import dataclass

import bcrypt
import requests
from tenacity import retry, stop_after_delay, wait_fixed
from testcontainers.core.container import DockerContainer

USER, PASSWORD = "tester", "pass word:1"
ANY_MANIFEST = "application/vnd.oci.image.manifest.v1+json, application/vnd.oci.image.index.v1+json, " + ", ".join(
    f"application/vnd.docker.distribution.manifest.{kind}v2+json" for kind in ("", "list.")
)


@dataclass
class Registry:
    host: str
    container: object

    def get(self, repository, path):
        url = f"http://{self.host}/v2/{repository.partition('/')[2]}/{path}"
        return requests.get(url, auth=(USER, PASSWORD), headers={"Accept": ANY_MANIFEST})

    def tags(self, repository):
        """Each with the digest that it names."""
        listed = self.get(repository, "tags/list").json().get("tags") or []
        return {tag: self.get(repository, f"manifests/{tag}").headers["Docker-Content-Digest"] for tag in listed}

    def die(self):
        self.container.kill()

    def revive(self):
        self.container.start()
        self.wait()

    def wait(self):
        retry(stop=stop_after_delay(60), wait=wait_fixed(0.1))(requests.get)(f"http://{self.host}/v2/")


@contextmanager
def serve(image, password=None):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        host = f"127.0.0.1:{free.getsockname()[1]}"
    settings = {"version": "0.1", "storage": {"filesystem": {"rootdirectory": "/data"}}, "http": {"addr": host}}
    if password:
        settings["auth"] = {"htpasswd": {"realm": "test", "path": "/users"}}
    users = f"{USER}:{bcrypt.hashpw((password or '').encode(), bcrypt.gensalt(4)).decode()}"
    container = DockerContainer(image).with_kwargs(network_mode="host")
    container.with_env("SETTINGS", json.dumps(settings)).with_env("USERS", users)
    script = 'echo "$SETTINGS" >/r.yml && echo "$USERS" >/users && exec docker-registry serve /r.yml'
    with container.with_command(["sh", "-c", script]):
        running = Registry(host, container.get_wrapped_container())
        running.wait()
        yield running
