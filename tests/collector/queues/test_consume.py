import subprocess
from compression import zstd
from contextlib import closing

import pytest

from tests.clickhouse import ClickHouse, free_port
from tests.collector.queues.brokers import PASSWORD, Relay
from tests.collector.ship.hosts import KEY, chunks, shop, spooled
from tests.waiting import eventually

VIEW = {"name": "view", "user": "annika", "customer": "acme", "properties": {"page": "home"}}
LOG = r"""
[[log]]
name = "app"
pattern = '^(?P<timestamp>\S+ \S+) \[(?P<user>[^\]]*)\] (?P<message>.*)$'
timestamp = "%Y-%m-%d %H:%M:%S"

[[log.event]]
name = "tab.open"
pattern = 'opened tab (?P<tab>\d+)'
"""
LOSSES = "SELECT reason, sum(count) AS total FROM losses FINAL GROUP BY reason HAVING total > 0 ORDER BY reason"


def rows(store, query):
    return store.query(query).rows


def stored(store):
    return rows(store, "SELECT count() FROM events")[0][0]


def test_spans_events_and_bad_messages_through_tls_with_client_certificates(
    project, store, host, broker, queue, certificates
):
    url = broker.url(queue, tls=True)
    shop(host, 50)
    assert "certificate" in host.footfall("ship", "--to", url, "--retry-for", 0, status=2).stderr
    host.footfall("ship", "--to", url, *certificates.options)
    assert spooled(host) == 0
    bad = [b"annika {", b"\xff\xfe", {"user": "annika"}, b"[" * 100_000, zstd.compress(b"annika" * (8 << 20))]
    broker.publish(queue, VIEW, *bad, VIEW, [VIEW | {"id": 7}, VIEW | {"id": 7}])
    files = f'ca_file = "{certificates.ca}"\ncert_file = "{certificates.cert}"\nkey_file = "{certificates.key}"'
    project.write("footfall.toml", f'[[queue]]\nname = "main"\nurl = "{url}"\n{files}')

    done = project.footfall("consume")

    assert done.stdout == "main: messages 9, events 104, unreadable messages 5\n"
    query = "SELECT source, count(), uniqExact(user) FROM events GROUP BY 1 ORDER BY 1"
    assert rows(store, query) == [("agent", 100, 2), ("queue", 3, 1)]
    assert rows(store, "SELECT uniqExact(user) FROM events") == [(2,)]
    assert [count for _, count in rows(store, LOSSES)] == [1, 4]
    assert "annika" not in done.stderr + str(rows(store, "SELECT * FROM losses"))
    assert not project.holds("annika")
    assert project.footfall("consume").stdout == "main: messages 0, events 0\n"


def test_kafka_read_again_from_the_start_counts_nothing_twice(project, store, kafka, queue):
    line = "2026-03-02 09:00:00 [annika] opened tab 1"
    kafka.publish(queue, VIEW, VIEW, b"{")
    kafka.publish(f"{queue}-lines", line, line)
    for group in "one", "two":
        events, lines = (f"{kafka.url(topic)}&group.id={topic}-{group}" for topic in (queue, f"{queue}-lines"))
        queues = f'[[queue]]\nname = "a"\nurl = "{events}"\n[[queue]]\nname = "b"\nurl = "{lines}"\nlog = "app"\n'
        project.write("footfall.toml", queues + LOG)
        assert "a: messages 3" in project.footfall("consume").stdout
    assert rows(store, "SELECT name, count() FROM events GROUP BY 1 ORDER BY 1") == [("tab.open", 2), ("view", 2)]
    assert [count for _, count in rows(store, LOSSES)] == [1]


def test_raw_lines_follow_a_configured_log(project, store, rabbitmq, queue):
    line = "2026-03-02 09:00:00 [annika] opened tab {}"
    rabbitmq.publish(
        queue, line.format(1), "annika, in no format", f"{line.format(2)}\r\n{line.format(2)}\n", line.format(1)
    )
    project.env["BROKER_PASSWORD"] = PASSWORD
    url = f"amqp://vendor:${{BROKER_PASSWORD}}@127.0.0.1:{rabbitmq.port}/?queue={queue}"
    project.write("footfall.toml", f'[[queue]]\nname = "lines"\nurl = "{url}"\nlog = "app"\ncustomer = "acme"\n{LOG}')

    assert project.footfall("consume", "lines").stdout == "lines: messages 4, events 4, unreadable lines 1\n"

    query = "SELECT customer, attributes['tab'], count() FROM events WHERE user != '' GROUP BY 1, 2 ORDER BY 2"
    assert rows(store, query) == [("acme", "1", 2), ("acme", "2", 2)]
    assert [count for _, count in rows(store, LOSSES)] == [1]
    assert not project.holds("annika")


def test_spans_of_another_key_are_set_aside_and_block_nothing(project, store, host, broker, queue):
    host.env["FOOTFALL_KEY"] = "77" * 32
    shop(host, 2)
    host.footfall("ship", "--to", broker.url(queue))
    broker.publish(queue, VIEW)

    assert "another key" in project.footfall("consume", "--from", broker.url(queue)).stderr
    assert (stored(store), len(rows(store, LOSSES))) == (1, 1)

    project.footfall("consume", "--from", f"{broker.url(queue)}", "--held", "--without-users")
    assert rows(store, "SELECT user, count() FROM events WHERE source = 'agent' GROUP BY 1") == [("", 4)]
    assert rows(store, LOSSES) == []


def test_a_held_message_waits_for_the_right_key(project, store, host, rabbitmq, queue):
    shop(host, 2)
    host.footfall("ship", "--to", rabbitmq.url(queue))
    project.write("footfall.toml", f'[[queue]]\nname = "spans"\nurl = "{rabbitmq.url(queue)}"\ncustomer = "initech"')
    project.env["FOOTFALL_KEY"] = "77" * 32
    rabbitmq.publish(queue, zstd.compress(b"footfall chunk of a later version"))
    assert "set aside 2" in project.footfall("consume").stdout
    assert "--without-users" in project.footfall("consume", "--held", status=2).stderr
    project.env["FOOTFALL_KEY"] = KEY
    assert "still held: 1" in project.footfall("consume", "--held", status=2).stderr
    eventually(lambda: rabbitmq.waiting(f"{queue}.held") == 1)
    assert rows(store, "SELECT customer, count() FROM events WHERE user != '' GROUP BY 1") == [("initech", 4)]
    assert [count for _, count in rows(store, LOSSES)] == [1]


def test_following_outlasts_a_cut_connection_and_acknowledges_nothing_while_the_store_is_down(project, rabbitmq, queue):
    from footfall_analyzer.store import Store

    with ClickHouse(project.root / "server") as server, closing(Relay(rabbitmq.port)) as relay:
        project.env["FOOTFALL_CLICKHOUSE_URL"] = server.url()
        rabbitmq.publish(queue, VIEW)
        arguments = ("consume", "--follow", "--from", rabbitmq.url(queue, port=relay.port))
        with (
            Store(project.home, server.url()) as store,
            project.start(*arguments, stderr=subprocess.PIPE, text=True) as consumer,
        ):
            try:
                eventually(lambda: rows(store, "SELECT count() FROM queue_receipts WHERE settled") == [(1,)])
                server.kill()
                rabbitmq.publish(queue, VIEW, VIEW)
                assert any("waiting" in line for line in consumer.stderr)
                relay.cut()
                eventually(lambda: rabbitmq.waiting(queue) == 2)
                server.start()
                eventually(lambda: rows(store, "SELECT count() FROM queue_receipts FINAL WHERE settled") == [(3,)])
                consumer.terminate()
                assert consumer.wait() == 0
            finally:
                consumer.kill()
            assert (stored(store), rabbitmq.waiting(queue)) == (3, 0)


def test_a_certificate_can_stand_in_for_a_password(host, rabbitmq, queue, certificates):
    shop(host, 2)
    url = f"amqps://127.0.0.1:{rabbitmq.tls_port}?queue={queue}&auth=external"
    host.footfall("ship", "--to", url, *certificates.options)
    assert (spooled(host), rabbitmq.waiting(queue)) == (0, 1)


def test_odd_properties_block_nothing_and_a_sound_timestamp_dates_an_event(project, store, rabbitmq, queue):
    for properties in [
        {"timestamp": 1_790_000_000},
        {"timestamp": 1_790_000_000_000},
        {"timestamp": 1_790_000_000_000_000_000},
        {"timestamp": 1},
        {"message_id": b"\xff\x80", "correlation_id": b"\xff\x80"},
        {"application_headers": {b"\xff": 1}, "expiration": "600000", "priority": 200},
    ]:
        rabbitmq.publish(queue, VIEW, **properties)
    project.footfall("consume", "--from", rabbitmq.url(queue))
    query = "SELECT countIf(toUnixTimestamp(time) = 1790000000), countIf(time > now() - 600) FROM events"
    assert rows(store, query) == [(2, 4)]


def test_a_full_queue_keeps_the_spool(host, rabbitmq, queue):
    with rabbitmq.channel() as channel:
        limits = {"x-max-length": 0, "x-overflow": "reject-publish"}
        channel.queue_declare(queue, durable=True, auto_delete=False, arguments=limits)
    shop(host, 2)
    assert "queue is full" in host.footfall("ship", "--to", rabbitmq.url(queue), "--retry-for", 0, status=1).stderr
    assert spooled(host) == 4


def test_a_quorum_queue_is_used_as_it_is(project, store, host, rabbitmq, queue):
    with rabbitmq.channel() as channel:
        channel.queue_declare(queue, durable=True, auto_delete=False, arguments={"x-queue-type": "quorum"})
    shop(host, 2)
    host.footfall("ship", "--to", rabbitmq.url(queue))
    rabbitmq.publish(queue, *[VIEW] * 500)
    project.footfall("consume", "--from", rabbitmq.url(queue))
    assert stored(store) == 504


def test_failures_name_the_broker_and_never_the_password(project, host, rabbitmq, queue):
    shop(host, 1)
    for url, status, hint in [
        (rabbitmq.url(queue, password="secret-but-wrong"), 2, "ACCESS_REFUSED"),
        (rabbitmq.url(queue).replace("/?", "/elsewhere?"), 2, "virtual host"),
        (rabbitmq.url(queue, port=free_port()), 1, "Connect call failed"),
        (f"kafka://me:secret@127.0.0.1:{free_port()}/topic?ssl.key.password=secret", 1, "Connection refused"),
    ]:
        for done in (
            host.footfall("ship", "--to", url, "--retry-for", 0, status=status),
            project.footfall("consume", "--from", url, "--retry-for", 0, status=status),
        ):
            (line,) = done.stderr.splitlines()
            assert hint in line
            assert "://127.0.0.1:" in line
            assert "secret" not in line
    assert len(chunks(host)) == 1


@pytest.mark.parametrize(
    ("config", "hint"),
    [
        ("", "has no [[queue]]"),
        ('[[queue]]\nname = "a"\nurl = "amqp://127.0.0.1:1"\nlog = "ap"' + LOG, "did you mean 'app'"),
        ('[[queue]]\nname = "a"\nurl = "amqp://me:${UNSET}@127.0.0.1:1"', "queue 'a': the environment variable UNSET"),
        ('[[queue]]\nname = "a"\nurl = "amqps://127.0.0.1:1"\nca_file = "ca.pem"', "ca.pem: not a readable"),
    ],
    ids=["none", "log", "variable", "certificate"],
)
def test_a_wrong_configuration_is_explained(project, config, hint):
    project.write("footfall.toml", config)
    assert hint in project.footfall("consume", status=2).stderr
