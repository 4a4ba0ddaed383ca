"""Requests, and who makes them."""

import logging
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass

log = logging.getLogger("helpdesk.web")


@dataclass(frozen=True)
class User:
    name: str
    browser: str


@dataclass(frozen=True)
class Request:
    tenant: str
    user: User


current: ContextVar[Request] = ContextVar("request")


def handle[T](request: Request, view: Callable[..., T], *arguments: object) -> T | None:
    with current.set(request):
        try:
            return view(*arguments)
        except Exception:
            log.exception("request failed")
            return None


def login() -> None:
    log.info("logged in with %s", current.get().user.browser)


def logout() -> None:
    log.info("logged out")
