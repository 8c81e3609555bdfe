"""Downloads on behalf of code that must see neither a password nor the shared download cache.

It serves the package indexes on loopback, and prints the shell variables that lead to it. unprivileged.sh runs it as
root, with the system's Python.
"""

from __future__ import annotations

import base64
import gzip
import hashlib
import html
import json
import os
import re
import select
import shlex
import socket
import socketserver
import ssl
import sys
import tempfile
import threading
import urllib.request
from http.client import HTTPException
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import IO, Any
from urllib.error import HTTPError
from urllib.parse import SplitResult, unquote, urldefrag, urljoin, urlsplit

INDEXES = {
    "pypi": os.environ.get("UV_DEFAULT_INDEX", "https://pypi.org/simple"),
    "torch": os.environ.get("TORCH_MIRROR", "https://download.pytorch.org/whl"),
}
PAGE = re.compile(r"/(pypi|torch)((?:/\w[\w.-]*){1,3})/?")
FILE = re.compile(r"/files/(\w+)/[^/]*?(\.metadata)?")
BLOCK = 2**20
TIMEOUT_SECONDS = 300
NOBODY = 65534  # The user that unprivileged.sh gives the installer.


def without_login(address: str) -> str:
    return re.sub(r"(?<=://)[^/]*@", "", address)


def login_of(address: SplitResult) -> tuple[str, str]:
    return unquote(address.username or ""), unquote(address.password or "")


def opener_with_logins() -> urllib.request.OpenerDirector:
    """An index's login goes to every address on its site, and to no other site."""
    logins = urllib.request.HTTPPasswordMgrWithPriorAuth()
    for index in filter(lambda each: each.username, map(urlsplit, INDEXES.values())):
        site = without_login(f"{index.scheme}://{index.netloc}/")
        logins.add_password(None, site, *login_of(index), is_authenticated=True)
    return urllib.request.build_opener(urllib.request.HTTPBasicAuthHandler(logins))


class Indexes(BaseHTTPRequestHandler):
    """Only index pages and the files that they link to can be asked for."""

    opener = opener_with_logins()
    cache = Path(sys.argv[1])
    links: dict[str, tuple[str, str]] = {}  # A file's address and its hash, by the name that stands for it here.
    has_answered = False

    def do_GET(self) -> None:
        page, file = PAGE.fullmatch(self.path), FILE.fullmatch(self.path)
        try:
            if page:
                self.send_page(f"{without_login(INDEXES[page[1]]).rstrip('/')}{page[2]}/")
            elif file and file[1] in self.links:
                address, sha256 = self.links[file[1]]
                if file[2]:
                    address, sha256 = re.sub(r"(?=\?|$)", file[2], address, count=1), ""
                self.send_file(address, sha256)
            else:
                self.send_error(404)
        except HTTPError as error:
            self.send_error(error.code)
        except (OSError, HTTPException) as error:
            if not self.has_answered:
                print(f"matrixbuild: the package index could not be reached: {error}", file=sys.stderr)
                self.send_error(502)

    do_HEAD = do_GET

    def fetch(self, address: str, headers: dict[str, str]) -> Any:
        request = urllib.request.Request(address, headers={"User-Agent": "matrixbuild", **headers}, method=self.command)
        return self.opener.open(request, timeout=TIMEOUT_SECONDS)

    def answer(self, code: int, headers: dict[str, Any]) -> None:
        self.has_answered = True
        self.send_response(code)
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()

    def send_page(self, address: str) -> None:
        with self.fetch(address, {"Accept": self.headers.get("Accept", "*/*"), "Accept-Encoding": "gzip"}) as page:
            kind, data = page.headers.get("Content-Type", "text/html"), page.read()
        text = (gzip.decompress(data) if page.headers.get("Content-Encoding") == "gzip" else data).decode()
        if "json" in kind:
            listing = json.loads(text)
            for each in listing["files"]:
                each["url"] = self.link(urljoin(page.url, each["url"]), each.get("hashes", {}).get("sha256", ""))
            text = json.dumps(listing)
        else:
            relink = lambda found: f'href="{self.link(urljoin(page.url, html.unescape(found[2])), "")}"'  # noqa: E731
            text = re.sub(r"""href=(["'])(.*?)\1""", relink, text)
        self.answer(200, {"Content-Type": kind, "Content-Length": len(text.encode()), "Cache-Control": "max-age=600"})
        self.wfile.write(text.encode())

    def link(self, address: str, sha256: str) -> str:
        address, fragment = urldefrag(address)
        name, sha256 = hashlib.sha256(address.encode()).hexdigest()[:32], sha256 or fragment.partition("sha256=")[2]
        if address.startswith(("http://", "https://")):
            self.links[name] = without_login(address), sha256 if re.fullmatch("[0-9a-f]{64}", sha256) else ""
        return f"/files/{name}/{urlsplit(address).path.rpartition('/')[2]}" + (f"#{fragment}" if fragment else "")

    def send_file(self, address: str, sha256: str) -> None:
        """A file is cached under its hash, so one without a hash is not cached."""
        is_whole = self.command == "GET" and "Range" not in self.headers
        if sha256 and is_whole and (self.cache / sha256).exists():
            (self.cache / sha256).touch()
            with (self.cache / sha256).open("rb") as kept:
                self.answer(200, {"Content-Length": os.fstat(kept.fileno()).st_size})
                self.connection.sendfile(kept)
            return
        with self.fetch(address, {"Range": self.headers["Range"]} if "Range" in self.headers else {}) as file:
            passed_on = ("Content-Length", "Content-Range", "Accept-Ranges")
            self.answer(file.status, {name: file.headers.get(name) for name in passed_on})
            with tempfile.NamedTemporaryFile(dir=self.cache) as draft:
                if self.copy(file, draft) == sha256 and not (self.cache / sha256).exists():
                    os.link(draft.name, self.cache / sha256)

    def copy(self, file: IO[bytes], draft: IO[bytes]) -> str:
        """Returns the hash of what was sent."""
        total = hashlib.sha256()
        for block in iter(lambda: file.read(BLOCK), b""):
            total.update(block)
            draft.write(block)
            self.wfile.write(block)
        draft.flush()
        return total.hexdigest()

    def log_message(self, *_: Any) -> None:
        pass


def proxy_adding_login(proxy: SplitResult) -> type[socketserver.BaseRequestHandler]:
    login = base64.b64encode(":".join(login_of(proxy)).encode())

    class Proxy(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            first_line, _, rest = self.request.recv(BLOCK).partition(b"\r\n")
            if not first_line.startswith((b"CONNECT ", b"GET ", b"HEAD ", b"POST ")):  # TRACE would echo the login.
                return
            far = socket.create_connection((proxy.hostname, proxy.port or (443 if proxy.scheme == "https" else 80)))
            if proxy.scheme == "https":
                far = ssl.create_default_context().wrap_socket(far, server_hostname=proxy.hostname)
            with far:
                own = b"\r\nProxy-Authorization: Basic " + login + b"\r\n"
                far.sendall(first_line + own + (b"" if b"CONNECT " in first_line else b"Connection: close\r\n") + rest)
                while True:
                    for end in select.select([self.request, far], [], [])[0]:
                        data = end.recv(BLOCK)
                        if not data:
                            return
                        (far if end is self.request else self.request).sendall(data)

    return Proxy


def owner_of(client_port: int, server_port: int) -> int | None:
    """The user whose socket made this connection on loopback, from the kernel's table."""
    ends = [f"0100007F:{port:04X}" for port in (client_port, server_port)]
    for _ in range(3):  # A table that changes while it is read can skip a row.
        for row in map(str.split, Path("/proc/net/tcp").read_text().splitlines()):
            if row[1:3] == ends:
                return int(row[7])
    return None


class Server(ThreadingHTTPServer):
    request_queue_size = 256  # uv opens fifty connections at once.
    adds_logins = any(urlsplit(each).username for each in [*INDEXES.values(), *urllib.request.getproxies().values()])

    def verify_request(self, _: Any, client: Any) -> bool:
        """Loopback is open to every user of a shared machine, and the logins are not theirs to use."""
        users = (os.getuid(), NOBODY) if os.getuid() == 0 else (os.getuid(),)
        return not self.adds_logins or owner_of(client[1], self.server_port) in users


def serve(handler: type[socketserver.BaseRequestHandler]) -> str:
    server = Server(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever).start()
    return f"http://127.0.0.1:{server.server_port}"


def main() -> None:
    Indexes.cache.mkdir(parents=True, exist_ok=True)
    proxies = urllib.request.getproxies()
    proxy = urlsplit(proxies.get("https", ""))
    if proxy.scheme.startswith("socks"):  # Python cannot use one, so the installer goes direct, without any login.
        pypi, torch = map(without_login, INDEXES.values())
    else:
        relay = serve(Indexes)
        pypi, torch = f"{relay}/pypi", f"{relay}/torch"
    variables = {"UV_DEFAULT_INDEX": pypi, "PIP_INDEX_URL": pypi, "TORCH_MIRROR": torch}
    if proxy.netloc:
        needs_login = proxy.username and proxy.scheme.startswith("http")
        address = serve(proxy_adding_login(proxy)) if needs_login else without_login(proxy.geturl())
        direct = ",".join(filter(None, ["127.0.0.1", proxies.get("no")]))
        variables.update(http_proxy=address, https_proxy=address, no_proxy=direct)
    print("export", *(f"{name}={shlex.quote(value)}" for name, value in variables.items()), flush=True)


if __name__ == "__main__":
    main()
