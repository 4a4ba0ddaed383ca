"""Brokers on loopback: a real RabbitMQ, and librdkafka's mock cluster, which speaks Kafka's protocol."""

import json
import logging
import os
import select
import signal
import socket
import socketserver
import ssl
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from urllib.parse import quote

import amqp
import confluent_kafka

from tests.clickhouse import free_port
from tests.project import need

PASSWORD = "hunter/2@secret"

CONFIG = """
listeners.tcp.1 = 127.0.0.1:{self.port}
listeners.ssl.1 = 127.0.0.1:{self.tls_port}
ssl_options.cacertfile = {self.certificates.ca}
ssl_options.certfile = {self.certificates.server}
ssl_options.keyfile = {self.certificates.server}
ssl_options.verify = verify_peer
ssl_options.fail_if_no_peer_cert = true
auth_mechanisms.1 = PLAIN
auth_mechanisms.2 = EXTERNAL
ssl_cert_login_from = subject_alternative_name
ssl_cert_login_san_type = dns
default_user = vendor
default_pass = {password}
disk_free_limit.absolute = 1MB
log.console = false
"""


def wait_for_port(port, process):
    for _ in range(2400):
        assert process.poll() is None, f"{process.args} exited"
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.05)
    raise TimeoutError(f"{process.args} did not start")


class RabbitMQ:
    def __init__(self, folder, certificates):
        # The script on the PATH insists on the system's user and folders. The one behind it does not.
        self.program = need("rabbitmq-server", "/usr/lib/rabbitmq/bin")
        self.folder, self.certificates = folder, certificates
        self.port, self.tls_port, self.epmd_port = free_port(), free_port(), free_port()
        self.processes = []

    def __enter__(self):
        (self.folder / "rabbitmq.conf").write_text(CONFIG.format(self=self, password=PASSWORD))
        (self.folder / "plugins").write_text("[rabbitmq_auth_mechanism_ssl].")
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": self.folder,
            "LANG": "C.UTF-8",
            "ERL_EPMD_PORT": self.epmd_port,
            "ERL_EPMD_ADDRESS": "127.0.0.1",
            "RABBITMQ_NODENAME": f"test{self.port}@localhost",
            "RABBITMQ_DIST_PORT": free_port(),
            "RABBITMQ_CONF_ENV_FILE": self.folder / "none",
            "RABBITMQ_CONFIG_FILE": self.folder / "rabbitmq.conf",
            "RABBITMQ_ADVANCED_CONFIG_FILE": self.folder / "none.config",
            "RABBITMQ_ENABLED_PLUGINS_FILE": self.folder / "plugins",
            "RABBITMQ_MNESIA_BASE": self.folder / "data",
            "RABBITMQ_LOG_BASE": self.folder / "log",
            "RABBITMQ_SCHEDULER_BIND_TYPE": "u",
            "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}",
        }
        options = {"cwd": self.folder, "env": {name: str(value) for name, value in environment.items()}}
        try:
            for program, port in ((need("epmd"), self.epmd_port), (self.program, self.tls_port)):
                self.processes.append(subprocess.Popen([program], process_group=0, **options))
                wait_for_port(port, self.processes[-1])
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in reversed(self.processes):
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def url(self, queue, *, tls=False, password=PASSWORD, port=None):
        scheme, port = ("amqps", self.tls_port) if tls else ("amqp", port or self.port)
        return f"{scheme}://vendor:{quote(password, safe='')}@127.0.0.1:{port}/?queue={queue}"

    @contextmanager
    def channel(self):
        """Through another client than the product's, and one that gives messages no id of its own accord."""
        with amqp.Connection(f"127.0.0.1:{self.port}", "vendor", PASSWORD) as connection:
            yield connection.channel()

    def publish(self, queue, *bodies, **properties):
        with self.channel() as channel:
            with suppress(amqp.PreconditionFailed):
                channel.queue_declare(queue, durable=True, auto_delete=False)
            channel = channel.connection.channel()
            channel.tx_select()
            for body in bodies:
                channel.basic_publish(amqp.Message(encoded(body), **properties), routing_key=queue)
            channel.tx_commit()

    def waiting(self, queue):
        with self.channel() as channel:
            return channel.queue_declare(queue, passive=True).message_count


class Kafka:
    def __init__(self, certificates):
        self.certificates = certificates

    def __enter__(self):
        self.producer = confluent_kafka.Producer({"test.mock.num.brokers": 1, "logger": logging.getLogger("mock")})
        (broker,) = self.producer.list_topics(timeout=30).brokers.values()
        self.port = broker.port
        self.front = Relay(self.port, self.certificates.server_context())
        # Clients go where the metadata sends them, so that has to name the front too.
        self.front.rewrite = [b"127.0.0.1" + port.to_bytes(4) for port in (self.port, self.front.port)]
        return self

    def __exit__(self, *_):
        self.front.close()
        self.producer.close()

    def url(self, topic, *, tls=False):
        # The mock cluster waits out most of a session whenever a member leaves a group.
        options = f"group.id={topic}&session.timeout.ms=3000&heartbeat.interval.ms=500"
        scheme, port = ("kafkas", self.front.port) if tls else ("kafka", self.port)
        return f"{scheme}://127.0.0.1:{port}/{topic}?{options}"

    def publish(self, topic, *bodies):
        for body in bodies:
            self.producer.produce(topic, encoded(body))
        assert self.producer.flush(30) == 0


class Relay(socketserver.ThreadingTCPServer):
    """Passes connections on to a port, ending TLS if given a context. `cut` breaks those that are open."""

    daemon_threads = True

    def __init__(self, target, context=None):
        super().__init__(("127.0.0.1", 0), None)
        self.port, self.target, self.context = self.server_address[1], target, context
        self.rewrite = (b"", b"")
        self.open = []
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def finish_request(self, client, _):
        with suppress(OSError, ssl.SSLError), socket.create_connection(("127.0.0.1", self.target)) as server:
            client = self.context.wrap_socket(client, server_side=True) if self.context else client
            self.open.append(server)
            with client:
                self.relay(client, server)

    def relay(self, client, server):
        while True:
            for source in select.select([client, server], [], [])[0]:
                if not (data := source.recv(1 << 20)):
                    return
                if source is client:
                    server.sendall(data)
                else:
                    client.sendall(data.replace(*self.rewrite))

    def cut(self):
        while self.open:
            with suppress(OSError):
                self.open.pop().shutdown(socket.SHUT_RDWR)

    def close(self):
        self.shutdown()
        self.cut()
        self.server_close()


def encoded(body):
    return body if isinstance(body, bytes) else body.encode() if isinstance(body, str) else json.dumps(body).encode()
