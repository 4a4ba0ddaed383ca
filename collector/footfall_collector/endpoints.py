"""The address of a collector, backend or broker, which can be shown without its secrets."""

import ssl
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cached_property
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from footfall_agent.errors import UsageError


@dataclass(frozen=True, slots=True)
class Tls:
    """PEM files: the authority that vouches for the server, and the client's certificate and key."""

    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None

    def __bool__(self) -> bool:
        return bool(self.ca_file or self.cert_file or self.key_file)

    def context(self) -> ssl.SSLContext:
        if self.key_file and not self.cert_file:
            raise UsageError(f"{self.key_file}: a client's key needs its certificate too")
        try:
            context = ssl.create_default_context(cafile=self.ca_file)
        except OSError as error:
            raise UsageError(f"{self.ca_file}: not a readable certificate in PEM ({error.strerror})") from None
        try:
            if self.cert_file:
                # The empty password keeps OpenSSL from asking for one on the terminal.
                context.load_cert_chain(self.cert_file, self.key_file, password="")
        except OSError as error:
            files = " and ".join(str(file) for file in (self.cert_file, self.key_file) if file)
            raise UsageError(f"{files}: not a certificate and its unencrypted key in PEM ({error.strerror})") from None
        return context


@dataclass(frozen=True)
class Endpoint:
    """As text it is the URL without its user, password and query."""

    url: SplitResult = field(repr=False)
    tls: Tls = field(default_factory=Tls)

    @property
    def hosts(self) -> str:
        return self.url.netloc.rpartition("@")[2]

    @property
    def user(self) -> str:
        return unquote(self.url.username or "")

    @property
    def password(self) -> str:
        return unquote(self.url.password or "")

    @property
    def is_secure(self) -> bool:
        return self.url.scheme.endswith("s")

    @property
    def is_loopback(self) -> bool:
        return is_loopback(self.url.hostname or "")

    @cached_property
    def options(self) -> dict[str, str]:
        # In a password, a plus sign is far more likely to be itself than a space.
        return dict(parse_qsl(self.url.query.replace("+", "%2B")))

    def __str__(self) -> str:
        queue = f"?queue={self.options['queue']}" if "queue" in self.options else ""
        return f"{self.url.scheme}://{self.hosts}{self.url.path}{queue}"

    def explain(self, problem: object) -> str:
        """A line about this endpoint. Libraries and servers sometimes repeat a secret, so those are struck out."""
        text = " ".join(str(problem).split()) or type(problem).__name__
        options = (value for name, value in self.options.items() if any(word in name for word in _SECRET_OPTIONS))
        for secret in filter(None, [self.url.query, self.url.password, self.password, *options]):
            text = text.replace(secret, "***")
        return f"{self}: {''.join(filter(str.isprintable, text[:400]))}"


_SECRET_OPTIONS = ("password", "secret", "token", "key")


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")


def parse_endpoint(text: str, schemes: Collection[str], tls: Tls, place: str) -> Endpoint:
    """No message here repeats the text, since in a malformed URL the password could be anywhere."""
    text = text.strip()
    try:
        url = urlsplit(text)
        if url.scheme not in schemes or not url.netloc:
            raise UsageError(f"{place}: the URL must start with one of {', '.join(f'{s}://' for s in schemes)}")
        endpoint = Endpoint(url, tls)
        hosts = endpoint.hosts.split(",") if url.scheme.startswith("kafka") else [endpoint.hosts]
        addresses = [urlsplit(f"//{host}") for host in hosts]
        # An "@" past the host is the end of a password that was cut short by one of its own characters.
        is_cut = "#" in text or "@" in url.path or ("@" in url.query and not url.path and "@" not in url.netloc)
        if is_cut or not all(address.hostname and address.port != 0 for address in addresses):
            raise ValueError
        if not text.isascii() or not text.isprintable() or " " in text:
            raise ValueError
    except ValueError:
        raise UsageError(
            f"{place}: the URL is malformed. Check its host and port, and percent-encode the password"
            " (/ is %2F, ? is %3F, # is %23, a space is %20)"
        ) from None
    if tls:
        if not endpoint.is_secure:
            raise UsageError(f"{place}: certificates were given, but {endpoint} has no TLS; write {url.scheme}s://")
        tls.context()
    return endpoint
