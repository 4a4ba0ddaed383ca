"""Starts the server, and the work that it does on the side."""

import resource
import socket
import ssl
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec
import structlog
import uvicorn

from footfall_agent.errors import FootfallError, UsageError
from footfall_analyzer.config import Config, convert, read_config
from footfall_analyzer.dashboard import create_app
from footfall_analyzer.store import open_store
from footfall_analyzer.workspace import Workspace, workspace_on
from footfall_collector.logging_setup import configure_logging
from footfall_collector.serve.access import Access
from footfall_collector.serve.app import Application
from footfall_collector.serve.connections import Connection
from footfall_collector.serve.jobs import Job, running
from footfall_collector.serve.settings import SERVE, Serve
from footfall_collector.serve.upkeep import upkeep_jobs
from footfall_collector.signals import stopped_by

_BACKLOG = 4096
_GRACE_SECONDS = 10
# Longer than proxies keep an idle connection, so that none sends on one that is being closed.
_KEEP_ALIVE_SECONDS = 75

log = structlog.get_logger()


def periodic_jobs(workspace: Workspace, application: Application) -> list[Job]:
    return [
        Job("health", 2, application.health.check),
        Job("rejections", 2, application.rejections.store),
        *upkeep_jobs(workspace),
    ]


def serve(
    config: Path | None = None,
    home: Path | None = None,
    *,
    overrides: Mapping[str, object] | None = None,
    on_ready: Callable[[str], object] = lambda url: None,
) -> None:
    """Run until SIGINT or SIGTERM.

    `overrides` are keys of `[serve]`. `on_ready` gets the server's URL, and requests wait until it has returned.
    """
    written = read_config(config)
    settings = _settings(written, overrides or {})
    access = Access(settings)
    tls = _tls(settings)
    configure_logging()
    _allow_many_connections()
    with _listener(settings) as listener, open_store(home) as store:
        workspace = workspace_on(store, written)
        application = Application(workspace, access, create_app(workspace))
        server = uvicorn.Server(
            uvicorn.Config(
                application,
                ssl_context_factory=(lambda *_: tls) if tls else None,
                interface="asgi3",
                http=Connection,
                lifespan="off",
                ws="none",
                log_config=None,
                access_log=False,  # It would hold addresses.
                proxy_headers=False,
                server_header=False,
                backlog=_BACKLOG,
                timeout_keep_alive=_KEEP_ALIVE_SECONDS,
                timeout_graceful_shutdown=_GRACE_SECONDS,
            )
        )
        host = f"[{settings.host}]" if ":" in settings.host else settings.host
        url = f"{'https' if tls else 'http'}://{host}:{listener.getsockname()[1]}"
        # Uvicorn raises a signal again once it has stopped, which would end the process with the store still open.
        with stopped_by(server.handle_exit), running(periodic_jobs(workspace, application), application.metrics):
            log.info("listening", url=url)
            on_ready(url)
            server.run([listener])
        application.rejections.store()
        log.info("stopped")


def _settings(config: Config, overrides: Mapping[str, object]) -> Serve:
    written = config.get(SERVE)
    files = {
        key: str(config.folder / path) for key in ("certificate", "private_key") if (path := getattr(written, key))
    }
    try:
        return convert(msgspec.to_builtins(written) | files | dict(overrides), Serve)
    except ValueError as error:
        raise UsageError(str(error)) from None


def _tls(settings: Serve) -> ssl.SSLContext | None:
    if not settings.certificate:
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(settings.certificate, settings.private_key or None, password="")
    except OSError as error:
        files = " and ".join(filter(None, [settings.certificate, settings.private_key]))
        cause = (
            "not a PEM certificate with its own, unencrypted key" if isinstance(error, ssl.SSLError) else error.strerror
        )
        raise UsageError(f"{files}: {cause}") from None
    return context


def _allow_many_connections() -> None:
    """Under the usual limit of 1024 files, idle browsers would leave the store none to open."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):  # macOS has a lower ceiling than it reports.
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, hard), hard))


def _listener(settings: Serve) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server(
            (settings.host, settings.port), family=family, backlog=_BACKLOG, dualstack_ipv6=settings.host == "::"
        )
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise FootfallError(f"cannot listen on {settings.host} port {settings.port}: {cause}") from None
