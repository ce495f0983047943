"""Fetching from the public web, and from nowhere else."""

import ipaddress
import socket
import time
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from memarch.records.errors import InputError, ToolError, cause_of

if TYPE_CHECKING:
    import httpx

MAX_BYTES = 2_000_000
MAX_REDIRECTS = 5
SECONDS = 30

_NAT64 = ipaddress.ip_network("64:ff9b::/96")


class Fetched(NamedTuple):
    url: str
    content_type: str
    body: bytes
    is_cut: bool


def addresses_of(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


@dataclass
class Fetcher:
    resolve: Callable[[str], list[str]] = addresses_of
    transport: "httpx.BaseTransport | None" = None

    def get(self, url: str) -> Fetched:
        import httpx

        deadline = time.monotonic() + SECONDS
        try:
            target = httpx.URL(url)
            for _ in range(MAX_REDIRECTS + 1):
                # A proxy from the environment would resolve the name again, unchecked.
                with httpx.Client(transport=self.transport, timeout=SECONDS / 2, trust_env=False) as client:
                    response = client.send(self._request(client, target), stream=True)
                    if not response.has_redirect_location:
                        return _read(response, str(target), deadline)
                    response.close()
                target = target.join(response.headers["location"])
        except (httpx.HTTPError, httpx.InvalidURL, OSError, UnicodeError, zlib.error) as error:
            raise ToolError(f"Could not fetch {url}: {cause_of(error)}.") from error
        raise ToolError(f"{url} redirects more than {MAX_REDIRECTS} times.")

    def _request(self, client: "httpx.Client", url: "httpx.URL") -> "httpx.Request":
        """Addressed to the very address that was checked, so that the name cannot change its answer meanwhile."""
        if url.scheme not in ("http", "https") or not url.host or url.userinfo:
            raise InputError(f"{url} is refused: only http and https addresses with no password are fetched.")
        host = url.raw_host.decode()
        addresses = sorted(self.resolve(host), key=lambda address: ":" in address)
        if not all(map(_is_public, addresses)):
            raise InputError(f"{url} is refused: it leads to a private or local address.")
        headers = {"Host": url.netloc.decode(), "User-Agent": "memarch", "Accept-Encoding": "gzip"}
        return client.build_request(
            "GET", url.copy_with(host=addresses[0]), headers=headers, extensions={"sni_hostname": host}
        )


def _is_public(text: str) -> bool:
    address = ipaddress.ip_address(text)
    if address.version == 6:
        carried = ipaddress.IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or carried or address
    is_site_local = address.version == 6 and address.is_site_local
    return address.is_global and not (address.is_multicast or address.is_reserved or is_site_local)


def _read(response: "httpx.Response", url: str, deadline: float) -> Fetched:
    if not response.is_success:
        raise ToolError(f"{url} answered HTTP {response.status_code}.")
    body = b""
    for chunk in response.iter_raw():
        body += chunk
        if len(body) > MAX_BYTES:
            break
        if time.monotonic() > deadline:
            raise ToolError(f"{url} took longer than the limit of {SECONDS} seconds.")
    is_cut = len(body) > MAX_BYTES
    if response.headers.get("content-encoding") == "gzip":  # httpx would unpack it with no limit.
        body = zlib.decompressobj(wbits=31).decompress(body, MAX_BYTES + 1)
    return Fetched(url, response.headers.get("content-type", ""), body[:MAX_BYTES], is_cut or len(body) > MAX_BYTES)
