"""One repository, through the OCI distribution API. It needs no engine, and keeps every manifest's bytes."""

import hashlib
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any
from urllib.parse import urljoin, urlsplit

import requests
from requests.utils import parse_dict_header

from ..errors import MachineError
from ..network import Network, is_loopback
from ..retry import retrying
from ..web import WebSession
from .address import Address

MANIFEST = "application/vnd.oci.image.manifest.v1+json"
INDEX = "application/vnd.oci.image.index.v1+json"
_DOCKER = "application/vnd.docker.distribution.manifest"
_ACCEPT = ", ".join([MANIFEST, INDEX, f"{_DOCKER}.v2+json", f"{_DOCKER}.list.v2+json"])
TIMEOUT_SECONDS = (30, 600)


def sha256(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()


@dataclass(frozen=True)
class Manifest:
    media_type: str
    data: bytes

    @property
    def digest(self) -> str:
        return sha256(self.data)

    @property
    def body(self) -> Any:
        return json.loads(self.data)

    @property
    def descriptor(self) -> dict[str, Any]:
        return {"mediaType": self.media_type, "digest": self.digest, "size": len(self.data)}


class Repository:
    def __init__(self, address: Address, network: Network, ca: Path) -> None:
        self.address = address
        self.is_plain_http = is_loopback(address.host.partition(":")[0])  # As Docker has it.
        self._root = f"{'http' if self.is_plain_http else 'https'}://{address.api_host}/v2/{address.path}/"
        self._web = WebSession(Network() if self.is_plain_http else network, ca)
        self._authorization: dict[str, str] = {}

    def manifest(self, reference: str) -> Manifest | None:
        answer = self._ask("GET", f"manifests/{reference}", may_lack=True, headers={"Accept": _ACCEPT})
        if not answer.ok:
            return None
        found = Manifest(answer.headers.get("Content-Type", "").partition(";")[0], answer.content)
        if found.media_type not in _ACCEPT.split(", "):
            raise MachineError(f"{self.address} does not answer as a container registry does.", "network")
        return self._checked(found, found.digest, reference) if reference.startswith("sha256:") else found

    def put_manifest(self, manifest: Manifest, tag: str | None = None) -> None:
        headers = {"Content-Type": manifest.media_type}
        self._ask("PUT", f"manifests/{tag or manifest.digest}", data=manifest.data, headers=headers)

    def blob(self, digest: str) -> bytes:
        data = self._ask("GET", f"blobs/{digest}").content
        return bytes(self._checked(data, sha256(data), digest))

    def put_blob(self, data: bytes) -> None:
        self._upload(sha256(data), lambda: data)

    def copy_blob(self, source: "Repository", digest: str) -> None:
        """Within one registry nothing moves. Otherwise it passes through a file, which a retry can read again."""
        with TemporaryFile() as file:

            def download() -> IO[bytes]:
                file.truncate(file.seek(0))
                for block in source._ask("GET", f"blobs/{digest}", stream=True).iter_content(2**20):
                    file.write(block)
                return file

            beside = source.address.host == self.address.host
            self._upload(digest, download, {"mount": digest, "from": source.address.path} if beside else {})

    def tags(self) -> Iterator[str]:
        page: str | None = "tags/list"
        while page and (answer := self._ask("GET", page, may_lack=True)).ok:
            yield from answer.json().get("tags") or ()
            page = answer.links.get("next", {}).get("url")

    def require_write_access(self) -> None:
        self.put_blob(b"{}")
        self._ask("POST", "blobs/uploads/")

    def _checked(self, value: Any, actual: str, wanted: str) -> Any:
        if actual != wanted:
            raise MachineError(f"{self.address} gave something else for {wanted}.", "hash-mismatch")
        return value

    def _upload(self, digest: str, content: Callable[[], Any], mount: dict[str, str] | None = None) -> None:
        def upload() -> None:
            if self._send("HEAD", f"blobs/{digest}", may_lack=True).ok:
                return
            started = self._send("POST", "blobs/uploads/", params=mount)
            if started.status_code != requests.codes.created:
                headers = {"Content-Type": "application/octet-stream"}
                try:
                    body = content()
                except requests.RequestException as error:
                    raise MachineError(f"A download broke off: {error}", "network") from error
                self._send("PUT", started.headers["Location"], params={"digest": digest}, data=body, headers=headers)

        retrying()(upload)

    def _ask(self, method: str, path: str, **settings: Any) -> requests.Response:
        return retrying()(self._send, method, path, **settings)

    def _send(self, method: str, path: str, may_lack: bool = False, **settings: Any) -> requests.Response:
        url, headers = urljoin(self._root, path), settings.pop("headers", {})

        def send() -> requests.Response:
            if hasattr(settings.get("data"), "seek"):
                settings["data"].seek(0)
            # An upload may be sent on to a storage host, which is not to see the login.
            own = self._authorization if urlsplit(url).netloc == urlsplit(self._root).netloc else {}
            return self._web.request(method, url, headers=headers | own, timeout=TIMEOUT_SECONDS, **settings)

        try:
            answer = send()
            if answer.status_code == requests.codes.unauthorized:
                self._log_in(answer.headers.get("WWW-Authenticate", ""))
                answer = send()
        except (requests.RequestException, LookupError) as error:
            raise MachineError(f"The registry of {self.address} did not answer: {error}", "network") from error
        if not (answer.ok or (may_lack and answer.status_code == requests.codes.not_found)):
            raise self._refusal(answer)
        return answer

    def _log_in(self, challenge: str) -> None:
        scheme, _, rest = challenge.partition(" ")
        login = self.address.credentials()
        if scheme.lower() != "bearer":
            basic = login and requests.Request("GET", self._root, auth=_utf8(login)).prepare().headers["Authorization"]
            self._authorization = {"Authorization": basic} if basic else {}
            return
        asked = {name: value or "" for name, value in parse_dict_header(rest).items()}
        query = {"service": asked.get("service"), "scope": asked.get("scope", "").split()}
        answer = self._web.get(asked["realm"], params=query, auth=login and _utf8(login), timeout=TIMEOUT_SECONDS)
        if not answer.ok:
            raise self._refusal(answer)
        token = answer.json().get("token") or answer.json()["access_token"]
        self._authorization = {"Authorization": f"Bearer {token}"}

    def _refusal(self, answer: requests.Response) -> MachineError:
        code = answer.status_code
        if code in (requests.codes.unauthorized, requests.codes.forbidden):
            return denied(self.address)
        said = re.sub(r"\s+", " ", answer.text)[:300]
        may_pass = code >= 500 or code in (requests.codes.too_many_requests, requests.codes.request_timeout)
        return MachineError(f"{self.address} answered {code}: {said}", "network" if may_pass else "registry")


def _utf8(login: tuple[str, str]) -> Any:
    return login[0].encode(), login[1].encode()


def denied(address: Address) -> MachineError:
    return MachineError(
        f"{address} refused the login, or does not exist. Run `docker login {address.host}`, or set "
        f"MATRIXBUILD_REGISTRY_USER and MATRIXBUILD_REGISTRY_PASSWORD.",
        "registry-denied",
    )
