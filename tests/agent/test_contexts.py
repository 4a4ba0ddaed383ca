"""Who is acting, across calls, tasks, threads, greenlets and generators."""

POINTCUTS = """
    [agent]
    customer = "default"
    [[context]]
    target = "app:handle*"
    user = "user"
    customer = "tenant"
    [[pointcut]]
    name = "work"
    target = "app:work"
    capture = { by = "by" }
"""
APP = """
    def work(by=""): pass
    def handle(user, tenant, act): return act()
    async def handle_async(user, tenant, act): await act()
    def handle_stream(user, tenant):
        for _ in range(2): yield work(user)
"""


def assert_each_is_its_own(host, count):
    assert [span.person for span in host.spans()] == [host.person(span.attributes["by"]) for span in host.spans()]
    assert len(host.spans()) == count


def test_a_context_lasts_for_its_call_and_an_unreadable_user_is_nobody(host):
    main = """
        def nested():
            app.handle("bo", None, app.work)
            app.handle(object(), "zeta", app.work)
            try: app.handle(7, "zeta", lambda: 1 / 0)
            except ZeroDivisionError: app.work()
        app.handle("annika", "acme", nested)
        app.work()
    """
    host.run(POINTCUTS, APP, main)
    assert host.actors("work", "annika", "bo") == [("bo", "acme"), ("", "zeta"), ("annika", "acme"), ("", "default")]
    assert host.losses() == {"user raised TypeError": 1}


def test_tasks_keep_their_own_user(host):
    main = """
        import asyncio
        async def visit(user):
            async def act():
                await asyncio.sleep(0.001)
                await asyncio.gather(asyncio.to_thread(app.work, user))
                await asyncio.get_running_loop().run_in_executor(None, app.work, user)
                try: await asyncio.wait_for(asyncio.Event().wait(), 0.001)
                except TimeoutError: app.work(user)
            await app.handle_async(user, "acme", act)
            app.work()
        async def main(): await asyncio.gather(*(visit(f"user{n}") for n in range(20)))
        asyncio.run(main())
    """
    host.run(POINTCUTS, APP, main)
    assert_each_is_its_own(host, 80)


def test_greenlets_keep_their_own_user(host):
    main = """
        from gevent import monkey; monkey.patch_all()
        import gevent, time
        def visit(user): app.handle(user, "acme", lambda: [(time.sleep(0.001), app.work(user)) for _ in range(50)])
        gevent.joinall([gevent.spawn(visit, f"user{n}") for n in range(20)])
    """
    host.run_unchanged(APP, main, POINTCUTS)
    assert_each_is_its_own(host, 1000)


def test_a_thread_acts_for_its_starter_until_that_call_ends_and_a_pool_for_each_submitter(host):
    main = """
        import queue, threading
        from concurrent.futures import ThreadPoolExecutor
        jobs = queue.Queue()
        def serve():
            while True: app.work(jobs.get()); jobs.task_done()
        def start_worker():
            threading.Thread(target=serve, daemon=True).start()
            jobs.put("annika"); jobs.join()
        app.handle("annika", "acme", start_worker)
        jobs.put(""); jobs.join()
        with ThreadPoolExecutor(1) as pool:
            for user in ("annika", "bo"): app.handle(user, "acme", lambda: pool.submit(app.work, user))
            pool.submit(app.work)
    """
    host.run(POINTCUTS, APP, main)
    assert_each_is_its_own(host, 5)


def test_a_paused_generator_does_not_lend_its_user_to_the_caller(host):
    main = """
        for _ in zip(app.handle_stream("annika", "acme"), app.handle_stream("bo", "zeta")): app.work()
    """
    host.run(POINTCUTS, APP, main)
    assert_each_is_its_own(host, 6)


def test_a_generator_that_outlives_its_context_keeps_its_user_and_its_parent(host):
    app = f"""{APP}
    def rows():
        for _ in range(3): yield work("annika")
    """
    main = """
        stream = app.rows()
        app.handle("annika", "acme", lambda: next(stream))
        list(stream)
    """
    host.run(POINTCUTS + '[[pointcut]]\ntarget = "app:rows"', app, main)
    (rows,) = host.spans("app:rows")
    assert {(span.person, span.parent_id) for span in host.spans("work")} == {(host.person("annika"), rows.span_id)}
    assert (rows.person, rows.parent_id) == (host.person("annika"), 0)


LATE = """
    [[context]]
    target = "app:authenticate"
    user = "result"
    [[context]]
    target = "app:for_tenant"
    customer = "tenant"
    [[pointcut]]
    target = ["app:request", "app:work"]
"""
LATE_APP = """
    def request(user):
        work()
        for_tenant("acme", user)
        work()
    def for_tenant(tenant, user):
        if user: authenticate(user)
    def authenticate(user): return user
    def work(): pass
"""


def test_a_user_from_a_result_counts_for_the_rest_of_the_request(host):
    host.run(LATE + '[[context]]\ntarget = "app:request"', LATE_APP, "app.request('bo'); app.request(None); app.work()")
    assert host.actors("app:request", "bo") == [("bo", "acme"), ("", "acme")]
    assert host.actors("app:work", "bo") == [("", ""), ("bo", "acme"), ("", ""), ("", "acme"), ("", "")]


def test_without_a_context_around_it_the_outermost_span_is_the_request(host):
    app = LATE_APP.replace('for_tenant("acme", user)', "authenticate(user)")
    host.run(LATE, app, "app.request('bo'); app.work(); app.authenticate('annika'); app.work()")
    assert host.actors(None, "bo") == [("bo", ""), ("", ""), ("bo", ""), ("", ""), ("", "")]
    assert host.losses() == {"a context's result came outside any request": 1}
