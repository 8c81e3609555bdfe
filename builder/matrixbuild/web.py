"""HTTP from this machine, through the user's proxy and CA."""

import os
from pathlib import Path

import requests

from .network import Network


class WebSession(requests.Session):
    def __init__(self, network: Network, ca: Path) -> None:
        super().__init__()
        self._network, self._ca = network, ca

    def send(self, request: requests.PreparedRequest, **settings: object) -> requests.Response:
        # Set here because requests lets the environment override a session's own settings.
        proxy, url = self._network.proxy, request.url or ""
        direct = not proxy or requests.utils.should_bypass_proxies(url, self._network.no_proxy)
        settings.update(verify=os.fspath(self._ca), proxies={} if direct else {"all": proxy})
        return super().send(request, **settings)  # type: ignore[arg-type]
