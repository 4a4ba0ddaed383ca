"""The `[serve]` table of footfall.toml."""

import os
import re
from typing import Annotated

import msgspec

from footfall_agent.errors import UsageError
from footfall_analyzer.config import Name, Section, Table, described
from footfall_analyzer.variables import expanded_token

MIN_TOKEN_LENGTH = 16

_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://(?:(?:\*\.)?[a-z0-9_.-]+|\[[0-9a-f:]+])(?::[0-9]{1,5})?/?", re.IGNORECASE)


class Sender(Table, frozen=True, omit_defaults=True):
    """A token that may send events."""

    token: Annotated[str, described("The token, or ${NAME} to read it from the environment.")]
    # An empty one is refused, since it would quietly leave the token free to name any customer.
    customer: Annotated[Name, described("All that is sent with the token is filed under this customer.")] = ""
    public: Annotated[bool, described("The token is shown in web pages, so it may not send spools.")] = False


class Serve(Table, frozen=True):
    """Where `footfall serve` listens, and whom it lets in."""

    host: Annotated[str, described("The address to listen on.")] = "127.0.0.1"
    port: Annotated[int, msgspec.Meta(ge=0, le=65535), described("The port. With 0, a free one is chosen.")] = 4318
    certificate: Annotated[str, described("A PEM file with the certificate chain, to serve TLS.")] = ""
    private_key: Annotated[str, described("A PEM file with its key, unless the certificate's file has it.")] = ""
    proxy: Annotated[bool, described("A proxy in front provides TLS and appends to X-Forwarded-For.")] = False
    read_token: Annotated[str, described("The token for the dashboard and the metrics, or ${NAME}.")] = ""
    sender: Annotated[tuple[Sender, ...], described("The tokens that may send.")] = ()
    origins: Annotated[tuple[str, ...], described("The sites whose pages may send, as in https://*.example.com.")] = ()
    rate: Annotated[
        Annotated[int, msgspec.Meta(ge=1)] | None,
        described("Requests a second from one address. By default 1000, and no limit for a local server."),
    ] = None

    def __post_init__(self) -> None:
        for origin in self.origins:
            if origin != "*" and not _ORIGIN.fullmatch(origin):
                raise ValueError(
                    f"{origin!r} is not an origin such as https://app.example.com: it has a scheme and no path"
                )
        if self.private_key and not self.certificate:
            raise ValueError("private_key needs a certificate")


SERVE = Section("serve", Serve, Serve)


def with_tokens(settings: Serve) -> Serve:
    """The settings with the environment's tokens filled in, and checked."""
    senders = [
        msgspec.structs.replace(sender, token=_token(sender.token, f"serve.sender #{number}"))
        for number, sender in enumerate(settings.sender, 1)
    ]
    if os.environ.get("FOOTFALL_SEND_TOKEN"):
        token = _token("${FOOTFALL_SEND_TOKEN}", "FOOTFALL_SEND_TOKEN")
        # If the file lists the same token, its limits stand.
        if all(token != sender.token for sender in senders):
            senders.append(Sender(token=token))
    read_token = ""
    if os.environ.get("FOOTFALL_READ_TOKEN"):
        read_token = _token("${FOOTFALL_READ_TOKEN}", "FOOTFALL_READ_TOKEN")
    elif settings.read_token:
        read_token = _token(settings.read_token, "serve.read_token")
    if len({read_token, *(sender.token for sender in senders)}) <= len(senders):
        raise UsageError("two of the tokens are the same: reading, and each sender, needs one of its own")
    return msgspec.structs.replace(settings, read_token=read_token, sender=tuple(senders))


def _token(written: str, place: str) -> str:
    try:
        token = expanded_token(written).strip()
    except ValueError as error:
        raise UsageError(f"{place}: {error}") from None
    if len(token) < MIN_TOKEN_LENGTH or not re.fullmatch("[!-~]+", token):
        raise UsageError(
            f"{place}: a token needs at least {MIN_TOKEN_LENGTH} characters of ASCII, with no spaces;"
            " `openssl rand -hex 24` makes one"
        )
    return token
