from contextlib import closing
from pathlib import Path

import click

from footfall.options import retry_option

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.option(
    "--to",
    "urls",
    metavar="URL",
    multiple=True,
    envvar="FOOTFALL_SHIP_TO",
    show_envvar=True,
    help="A collector, a queue or a backend. Repeat it to fail over.",
)
@click.option("--follow", is_flag=True, help="Keep shipping until stopped.")
@click.option("--protocol", type=click.Choice(["footfall", "otlp", "otlp-grpc"]), default="footfall", show_default=True)
@click.option(
    "--without-users", is_flag=True, help="Leave users out, so that a collector with another key can take it."
)
@retry_option
@click.option("--ca-file", type=_FILE, help="The authority that vouches for the server.  [default: the system's]")
@click.option("--cert-file", type=_FILE, help="This machine's certificate, for a server that asks for one.")
@click.option("--key-file", type=_FILE, help="The certificate's key, unless it is in the same file.")
def ship(
    urls: tuple[str, ...], follow: bool, protocol: str, without_users: bool, retry_for: int, **files: Path | None
) -> None:
    """Send the spool to a collector, a queue or an OTLP backend.

    Only what was acknowledged is removed. A collector's token comes from FOOTFALL_SEND_TOKEN.

    \b
    footfall ship --to https://one.example.com --to https://two.example.com --follow
    footfall ship --to 'amqps://user:password@broker.example.com/?queue=footfall'
    footfall ship --to kafka://broker.example.com:9092/footfall
    footfall ship --to http://localhost:4318 --protocol otlp
    """
    from footfall_agent.home import locate
    from footfall_analyzer.plurals import counted
    from footfall_collector.endpoints import Tls
    from footfall_collector.logging_setup import configure_logging
    from footfall_collector.ship.destinations import destinations
    from footfall_collector.ship.shipper import Shipper
    from footfall_collector.signals import stop_signal

    configure_logging()
    home = locate()
    targets = destinations(urls, protocol, Tls(**files), home)
    shipper = Shipper(Path(home), targets, stop_signal(), without_users=without_users)
    with shipper.spool.claim(), closing(shipper):
        if follow:
            shipper.follow()
        else:
            shipper.once(retry_for)
    click.echo(f"Shipped {counted(shipper.spans, 'span')} from {shipper.spool.folder}.")
