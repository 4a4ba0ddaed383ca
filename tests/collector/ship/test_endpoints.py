from contextlib import suppress
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from footfall_agent.errors import UsageError
from footfall_collector.endpoints import Tls, parse_endpoint
from footfall_collector.ship.destinations import destinations

SCHEMES = ["http", "amqp", "kafka"]
TAILS = ["", "/", "/topic", "/?queue=q", "?queue=q"]


@given(st.sampled_from(SCHEMES), st.text("/?#@:%[], &=1aé"), st.sampled_from(["", "1", "99"]), st.sampled_from(TAILS))
def test_a_password_typed_without_escapes_is_never_shown(scheme, middle, start, tail):
    try:
        endpoint = parse_endpoint(f"{scheme}://user:{start}{middle}ZZZ@broker:1{tail}", SCHEMES, Tls(), "--to")
        shown = f"{endpoint} {endpoint!r}"
        assert endpoint.hosts == "broker:1"
    except UsageError as error:
        shown = str(error)
    assert "ZZZ" not in shown


@given(st.text(min_size=1))
def test_an_escaped_password_arrives_whole(password):
    endpoint = parse_endpoint(f"kafka://me:{quote(password, safe='')}@a:1,b:2/topic", SCHEMES, Tls(), "--to")
    assert (endpoint.password, str(endpoint)) == (password, "kafka://a:1,b:2/topic")


@given(st.sampled_from(SCHEMES), st.text())
def test_any_text_is_an_endpoint_or_a_usage_error(scheme, text):
    with suppress(UsageError):
        assert parse_endpoint(f"{scheme}://{text}", SCHEMES, Tls(), "--to").hosts


def test_secrets_are_struck_from_what_a_library_says():
    endpoint = parse_endpoint("kafka://me:p%2Fw@a:1/t?ssl.key.password=open+sesame", SCHEMES, Tls(), "--to")
    assert endpoint.explain("p/w, p%2Fw\nand open+sesame") == "kafka://a:1/t: ***, *** and ***"


@pytest.mark.parametrize(
    ("urls", "hint"),
    [
        ([], "give --to URL"),
        (["collector:4318"], "must start with one of http://"),
        (["http://collector:port"], "malformed"),
        (["amqp://broker/?qeueu=x"], "did you mean 'queue'"),
        (["kafka://broker/a/b"], "a topic's name"),
        (["kafka://broker/a?acks=0"], "messages could be lost"),
    ],
)
def test_a_wrong_url_is_explained(urls, hint):
    with pytest.raises(UsageError, match=hint):
        destinations(urls, "footfall", Tls(), "")


def test_certificates_are_checked_before_connecting(certificates):
    with pytest.raises(UsageError, match="write amqps://"):
        destinations(["amqp://broker"], "footfall", Tls(certificates.ca), "")
    with pytest.raises(UsageError, match=r"client\.pem: not a certificate and its unencrypted key"):
        destinations(["amqps://broker"], "footfall", Tls(cert_file=certificates.cert), "")
