"""The script, the sign-in and the rules between sites, in Chromium."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.serving import serving
from tests.waiting import eventually

READ, PUBLIC = "read-0123456789abcdef", "public-0123456789abcdef"
WATCH = (
    "errors = []; for (const type of ['error', 'unhandledrejection']) addEventListener(type, () => errors.push(type))"
)


@pytest.fixture(scope="module")
def site(module_project):
    """The origin of a product's pages, which are files in the project."""
    files = partial(SimpleHTTPRequestHandler, directory=module_project.root)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as pages:
        threading.Thread(target=pages.serve_forever, args=(0.05,)).start()
        yield f"http://localhost:{pages.server_port}"
        pages.shutdown()


@pytest.fixture(scope="module")
def server(module_project, site):
    settings = f'origins = ["{site}"]\nread_token = "{READ}"\nsender = [{{ token = "{PUBLIC}", public = true }}]'
    module_project.write("footfall.toml", f"[serve]\n{settings}")
    with serving(module_project) as server:
        yield server


@pytest.fixture
def page(chromium):
    sizes = {"viewport": {"width": 900, "height": 600}, "screen": {"width": 1920, "height": 1080}}
    with chromium.new_context(locale="nl-NL", **sizes) as context:
        context.add_init_script(WATCH)
        yield context.new_page()


@pytest.fixture
def visit(page, site, server, module_project, request):
    """Opens a page with the script, which reports under a service of this test's own."""

    def visit(html="", settings="", origin=site):
        data = f'data-token="{PUBLIC}" data-service="{request.node.name}" {settings}'
        module_project.write(
            "app.html", f'<!doctype html>{html}<script src="{server.url}/footfall.js" {data}></script>'
        )
        page.goto(f"{origin}/app.html?user=annika&test={request.node.name}")

    return visit


@pytest.fixture
def reported(stored, request):
    def reported(count, columns):
        mine = f"service = '{request.node.name}'"
        eventually(lambda: stored("count()", mine)[0][0] >= count, seconds=20)
        return stored(columns, mine)

    return reported


def test_events_go_in_one_batch_with_sizes_language_and_user(page, visit, reported, module_project):
    posts = []
    page.on("request", lambda request: request.method != "GET" and posts.append(request.method))
    visit("<script>footfall = [['track', 'early']]</script>", 'data-customer="acme"')
    page.evaluate("footfall.identify({user: 'annika'}); footfall.track('export', {format: 'pdf', pages: 3, all: true})")
    assert reported(3, "name, customer") == [("early", "acme"), ("export", "acme"), ("page.view", "acme")]
    assert reported(3, "uniqExact(user)") == [(1,)]
    attributes = dict(reported(3, "name, attributes"))["export"]
    assert attributes.pop("browser_version").isdigit()
    assert "Chrome" in attributes.pop("browser")
    assert attributes == {
        "os": "Linux",
        "bot": "true",
        "language": "nl-NL",
        "window": "900x600",
        "screen": "1920x1080",
        "page": "/app.html",
        "format": "pdf",
        "pages": "3",
        "all": "true",
    }
    assert page.evaluate("errors") == []
    assert posts == ["POST"]
    assert not module_project.holds("annika")


@pytest.mark.parametrize("before", ["", "<script>delete window.navigation</script>"], ids=["navigation", "polling"])
def test_each_route_is_one_page_view_without_ids(page, visit, reported, before):
    page.clock.install()
    visit(before, 'data-user="annika"')
    for place in ("/tickets/4711", "/tickets/4711?tab=2", "/tickets/4712#top", "/people/annika", "/v2/#/inbox?q=x"):
        page.evaluate("place => history.pushState(null, '', place)", place)
        page.clock.run_for(300)
    page.evaluate("footfall.flush()")
    pages = ["/app.html", "/people/:user", "/tickets/:id", "/tickets/:id", "/v2/inbox"]
    assert reported(5, "attributes['page']") == [(each,) for each in pages]


def test_marked_clicks_and_shortcuts_are_reported_but_typing_is_not(page, visit, reported):
    visit(
        """<button data-footfall="save" data-footfall-place="toolbar"><b onclick="event.stopPropagation()">Save</b>
        </button>
        <label data-footfall="compact"><input type="checkbox"><i>Compact</i></label>
        <p>Unmarked</p><textarea></textarea><input type="password">""",
        'data-pages="false"',
    )
    for element in ("b", "i", "p"):
        page.click(element)
    page.press("button", "Enter")
    page.press("button", "Alt+n")
    for keys in ("a", "Shift+B", "Alt+e", "Control+Alt+q", "Control+Shift+k"):
        page.press("textarea", keys)
    page.press("[type=password]", "Control+v")
    page.evaluate("footfall.flush()")
    assert reported(5, "name, attributes['via'] || attributes['keys'], attributes['place']") == [
        ("compact", "pointer", ""),
        ("save", "keyboard", "toolbar"),
        ("save", "pointer", "toolbar"),
        ("shortcut", "Alt+N", ""),
        ("shortcut", "Ctrl+Shift+K", ""),
    ]


def test_leaving_the_page_sends_what_waits_and_the_visitor_stays_one(page, visit, reported):
    for _ in range(2):
        visit("<script>setTimeout = () => 1</script>")
        page.goto("about:blank")
    assert reported(2, "count(), uniqExact(user), min(user) != ''") == [(2, 1, 1)]


def test_a_lost_answer_and_a_wrong_clock_change_nothing(page, visit, reported):
    def lose_answer(route):
        route.fetch()
        route.abort()

    page.clock.install(time="2011-01-01")
    page.route("**/v1/events*", lose_answer, times=1)
    visit()
    with page.expect_event("requestfailed"):
        page.evaluate("footfall.flush()")
    with page.expect_response("**/v1/events*"):
        page.clock.run_for(60_000)
    assert reported(1, "name, abs(dateDiff('second', time, now())) < 40") == [("page.view", 1)]
    assert page.evaluate("errors") == []


def test_a_null_user_signs_out(page, visit, reported):
    visit(settings='data-user="annika" data-pages="false"')
    page.evaluate("footfall.track('in'); footfall.identify(null); footfall.track('out'); footfall.flush()")
    assert reported(2, "uniqExact(user)") == [(2,)]


def test_an_event_too_large_to_outlive_the_page_is_sent_all_the_same(page, visit, reported):
    visit()
    page.evaluate("footfall.track('large', {...Array(64).fill('é'.repeat(1000))}); footfall.flush()")
    assert reported(2, "name") == [("large",), ("page.view",)]


def test_global_privacy_control_turns_it_off(page, visit):
    visit("<script>navigator.globalPrivacyControl = true; calls = 0; fetch = () => calls++</script>")
    page.evaluate("footfall.track('a'); footfall.flush()")
    assert page.evaluate("[calls, localStorage.length, errors]") == [0, 0, []]


def test_nothing_throws_into_the_page(page, visit, reported):
    visit("<script>Object.defineProperty(window, 'localStorage', {get() { throw new Error }})</script>")
    page.evaluate(r"""() => {
        const loop = {}; loop.loop = loop;
        footfall.track(); footfall.track(' '); footfall.identify(null); footfall.push(5); footfall.push(['no']);
        footfall.track('thrown', {get a() { throw new Error }});
        footfall.track('odd\ud83d', {loop, big: 1n, symbol: Symbol(), long: 'x'.repeat(1e5)});
        dispatchEvent(new Event('keydown'));
        footfall.flush();
        window.fetch = () => { throw new Error };
        footfall.track('unsent'); footfall.flush();
    }""")
    assert reported(2, "name, attributes['big']") == [("odd\ufffd", "1"), ("page.view", "")]
    assert page.evaluate("errors") == []


def test_a_page_from_another_origin_can_neither_write_nor_read(page, visit, site, server, stored, request):
    visit(origin=site.replace("localhost", "127.0.0.1"))
    page.evaluate("footfall.flush()")
    eventually(lambda: "this origin may not send" in server.log.read_text())
    assert stored("name", f"service = '{request.node.name}'") == []
    assert page.evaluate("url => fetch(url).then(() => 'read', () => 'blocked')", server.url + "/healthz") == "blocked"


def test_a_link_leads_through_the_sign_in_once(page, visit, server):
    visit(f'<a href="{server.url}/metrics?a=1">Numbers</a>')
    page.click("a")
    for token in ("wrong", READ):
        page.get_by_label("Reading token").fill(token)
        with page.expect_navigation():
            page.get_by_role("button", name="Sign in").click()
    assert page.url == f"{server.url}/metrics?a=1"
    assert page.evaluate("document.cookie") == ""
    visit(f'<a href="{server.url}/metrics">Numbers</a>')
    page.click("a")
    assert "footfall_requests_total" in page.inner_text("pre")
