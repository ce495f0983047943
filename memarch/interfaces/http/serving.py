"""Running the server: its port, its token, and one server for each home."""

import secrets
import socket
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from pathlib import Path

import uvicorn
from filelock import Timeout
from mcp.server.transport_security import TransportSecuritySettings

from memarch.app.core import Core
from memarch.app.wiring import open_services
from memarch.interfaces.http.guard import Guard
from memarch.interfaces.mcp.server import McpServer
from memarch.records.errors import ConfigError
from memarch.settings import settings_in
from memarch.stores.home import ADDRESS_FILE, TOKEN_FILE, Home

HOST = "127.0.0.1"
PORTS = range(3850, 3861)
STOP_SECONDS = 3


def serve_http(folder: Path | None, port: int | None, say: Callable[[str], None]) -> None:
    """Run until interrupted."""
    with closing(Core(open_services(folder, None, {}, None))) as core:
        home, given = core.services.stores.home, core.services.settings.token
        try:
            only_one = home.lock("server").acquire(blocking=False)
        except Timeout:
            return say(f"memarch already serves this home at {home.read(ADDRESS_FILE)}")
        with only_one, _listening(PORTS if port is None else [port], say) as listener:
            address = f"http://{HOST}:{listener.getsockname()[1]}"
            home.write(ADDRESS_FILE, address)
            token = given.get_secret_value() if given else _kept_token(home)
            mcp = McpServer(lambda: core, lambda: settings_in(home.path)).server
            checked_by_the_guard = TransportSecuritySettings(enable_dns_rebinding_protection=False)
            app = Guard(mcp.streamable_http_app(transport_security=checked_by_the_guard), token)
            say(f"MCP is at {address}/mcp")
            say(f"Its bearer token is {'the one that you set' if given else f'in {home.path / TOKEN_FILE}'}")
            config = uvicorn.Config(app, log_level="warning", timeout_graceful_shutdown=STOP_SECONDS)
            with suppress(KeyboardInterrupt):
                uvicorn.Server(config).run([listener])
    return None


def _listening(ports: Sequence[int], say: Callable[[str], None]) -> socket.socket:
    for port in ports:
        try:
            listener = socket.create_server((HOST, port))
        except OSError as error:
            cause = error.strerror
        else:
            if port != ports[0]:
                say(f"Port {ports[0]} is taken, so memarch uses {port}.")
            return listener
    which = f"any port from {ports[0]} to {ports[-1]}" if len(ports) > 1 else f"port {ports[0]}"
    raise ConfigError(f"Could not listen on {which}: {cause}. Name another with --port.")


def _kept_token(home: Home) -> str:
    if not home.read(TOKEN_FILE).strip():
        home.write(TOKEN_FILE, secrets.token_urlsafe(32))
    return home.read(TOKEN_FILE).strip()
