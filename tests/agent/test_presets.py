"""Each preset against its real framework and real servers: the responses are the same, and the counts exact."""

import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from footfall_analyzer.spooled_browsers import with_browsers
from tests.agent.hosting import as_root
from tests.agent.servers import gunicorn, serving, uvicorn
from tests.waiting import eventually

USERS = ("annika", "bo", "cas")

# Each application signs in whoever /login/NAME names. /cards/N loads the user, and /about does not.
FLASK = """
    import flask, flask_login
    import encodings.idna  # An unprivileged worker may not be able to read this interpreter.
    wsgi = flask.Flask(__name__)
    wsgi.secret_key = "not secret"
    class User(flask_login.UserMixin):
        def __init__(self, name): self.id = name
    flask_login.LoginManager(wsgi).user_loader(User)
    @wsgi.get("/login/<name>")
    def login(name): return str(flask_login.login_user(User(name)))
    @wsgi.get("/cards/<int:card>")
    def card(card): return f"{flask_login.current_user.id} {1 / card}"
    @wsgi.get("/about")
    def about(): return "about"
"""
DJANGO = """
    import django
    from django.conf import settings
    settings.configure(
        SECRET_KEY="not secret", ALLOWED_HOSTS=["localhost"], ROOT_URLCONF="app",
        INSTALLED_APPS=["django.contrib.auth", "django.contrib.contenttypes"],
        MIDDLEWARE=["django.contrib.sessions.middleware.SessionMiddleware",
                    "django.contrib.auth.middleware.AuthenticationMiddleware"],
        SESSION_ENGINE="django.contrib.sessions.backends.signed_cookies", AUTHENTICATION_BACKENDS=["app.Backend"],
    )
    django.setup()
    from django.contrib import auth
    from django.contrib.auth.backends import BaseBackend
    from django.contrib.auth.models import User, update_last_login
    from django.core.asgi import get_asgi_application
    from django.core.wsgi import get_wsgi_application
    from django.http import HttpResponse
    from django.urls import path
    auth.user_logged_in.disconnect(dispatch_uid="update_last_login")
    NAMES = ["annika", "bo", "cas"]
    class Backend(BaseBackend):
        def get_user(self, pk): return User(pk=pk, username=NAMES[pk])
    def login(request, name): return HttpResponse(auth.login(request, Backend().get_user(NAMES.index(name))))
    def card(request, card): return HttpResponse(f"{request.user.username} {1 / card}")
    urlpatterns = [path("login/<name>", login), path("cards/<int:card>", card), path("about", lambda _: HttpResponse())]
    wsgi, asgi = get_wsgi_application(), get_asgi_application()
"""
FASTAPI = """
    import fastapi
    from starlette.authentication import AuthCredentials, AuthenticationBackend, SimpleUser
    from starlette.middleware.authentication import AuthenticationMiddleware
    class Backend(AuthenticationBackend):
        async def authenticate(self, request):
            if name := request.cookies.get("name"): return AuthCredentials(), SimpleUser(name)
    asgi, cards, old = fastapi.FastAPI(), fastapi.APIRouter(), fastapi.FastAPI()
    asgi.add_middleware(AuthenticationMiddleware, backend=Backend())
    @asgi.middleware("http")
    async def passing(request, call_next): return await call_next(request)
    @asgi.get("/login/{name}")
    async def login(name: str, response: fastapi.Response): response.set_cookie("name", name)
    @cards.get("/{card}")
    def card(card: int, request: fastapi.Request): return f"{request.user.username} {1 / card}"
    asgi.include_router(cards, prefix="/cards")
    @old.get("/about")
    def about(): return "about"
    asgi.mount("/old", old)
"""


def pointcuts(preset):
    return f'[agent]\npresets = ["{preset}"]\n[[pointcut]]\ntarget = "app:card"'


def visit(browser, paths):
    def as_user(user):
        with browser() as client:
            replies = [client.get(path) for path in (f"/login/{user}", *paths)]
        varying = ("date", "set-cookie")
        return [(r.status_code, r.text, [h for h in r.headers.items() if h[0] not in varying]) for r in replies]

    with ThreadPoolExecutor(3) as pool:
        return list(pool.map(as_user, USERS))


def requests_recorded(host, preset, app, server, about="/about"):
    """Each user's requests by name, status and whether the user was known."""
    host.prepare(pointcuts(preset), app)
    paths = [*(f"/cards/{number}" for number in range(11)), about, "/missing"]
    replies = []
    for observed in (True, False):
        with serving(host.project, server, observed) as browser:
            replies.append(visit(browser, paths))
    assert replies[0] == replies[1]
    assert not host.losses()

    spans = [span for chunk in host.chunks() for span in with_browsers(chunk).spans()]
    requests = {span.span_id: span for span in spans if span.name != "app:card"}
    described = {tuple(map(r.attributes.get, ("browser", "os", "language"))) for r in requests.values()}
    assert described == {("Firefox", "Linux", "nl-NL")}
    views = Counter(requests[span.parent_id].person for span in spans if span.name == "app:card")
    assert views == {host.person(user): 11 for user in USERS}
    counts = Counter((span.name, span.attributes["status"], bool(span.person)) for span in requests.values())
    return {request: count / len(USERS) for request, count in counts.items()}


def expected(preset):
    return {
        ("GET /login/<name>", "200", True): 1,
        ("GET /cards/<int:card>", "200", True): 10,
        ("GET /cards/<int:card>", "500", True): 1,
        ("GET /about", "200", False): 1,
        (f"{preset}.request", "404", False): 1,
    }


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--threads 4",
        "--worker-class gevent",
        "--preload --max-requests 5",
        pytest.param("--preload --user nobody --group nogroup", marks=as_root),
    ],
)
def test_flask_under_gunicorn(host, options):
    assert requests_recorded(host, "flask", FLASK, gunicorn("app:wsgi", *options.split())) == expected("flask")


@pytest.mark.parametrize("server", [gunicorn("app:wsgi", "--threads", "2"), uvicorn("app:asgi")], ids=["wsgi", "asgi"])
def test_django(host, server):
    assert requests_recorded(host, "django", DJANGO, server) == expected("django")


def test_fastapi_under_uvicorn(host):
    assert requests_recorded(host, "fastapi", FASTAPI, uvicorn("app:asgi", "--workers", "2"), "/old/about") == {
        ("GET /login/{name}", "200", False): 1,
        ("GET /cards/{card}", "200", True): 10,
        ("GET /cards/{card}", "500", True): 1,
        ("GET /about in /old/{path}", "200", True): 1,
        ("fastapi.request", "404", True): 1,
    }


def test_django_rest_frameworks_user_and_an_applications_customer_reach_the_request(host):
    main = """
        from django.test import Client
        from rest_framework import authentication, response, views
        class ByHeader(authentication.BaseAuthentication):
            def authenticate(self, request): return app.Backend().get_user(1), None
        class Cards(views.APIView):
            authentication_classes = [ByHeader]
            def get(self, request, tenant): return response.Response()
        app.urlpatterns.append(app.path("<tenant>/cards", Cards.as_view()))
        assert Client(SERVER_NAME="localhost").get("/acme/cards").status_code == 200
    """
    host.run(pointcuts("django") + '\n[[context]]\ntarget = "main:Cards.get"\ncustomer = "tenant"', DJANGO, main)
    assert host.actors("GET /<tenant>/cards", "bo") == [("bo", "acme")]


def test_celery_in_a_forking_worker(host):
    app = """
        import celery, os
        os.makedirs("queue", exist_ok=True)
        folders = dict.fromkeys(["data_folder_in", "data_folder_out", "control_folder"], "queue")
        tasks = celery.Celery(broker="filesystem://", broker_transport_options=folders | {"polling_interval": 0.05})
        @tasks.task(name="invoices.send")
        def send(number): return 1 / number
    """
    host.prepare('[agent]\npresets = ["celery"]', app, "for number in range(6): app.send.delay(number)")
    assert host.project.call(sys.executable, "main.py").returncode == 0
    command = ("-m", "celery", "-A", "app.tasks", "worker", "-c", "2", "--without-mingle", "--without-gossip")
    with host.project.start("run", "--", sys.executable, *command) as worker:
        try:
            eventually(lambda: len(host.spans()) >= 6)
        finally:
            worker.terminate()
    outcomes = Counter((span.name, span.attributes["status"]) for span in host.spans())
    assert outcomes == {("invoices.send", "SUCCESS"): 5, ("invoices.send", "FAILURE"): 1}
    assert not host.losses()
