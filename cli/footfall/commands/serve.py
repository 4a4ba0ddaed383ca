from pathlib import Path

import click

from footfall.options import config_option


@click.command()
@click.option("--host", help="The address to listen on.  [default: 127.0.0.1]")
@click.option("--port", type=click.IntRange(0, 65535), help="With 0, a free one is chosen.  [default: 4318]")
@click.option("--certificate", type=click.Path(dir_okay=False), help="Serve TLS with this PEM certificate chain.")
@click.option(
    "--private-key", type=click.Path(dir_okay=False), help="The certificate's key, unless its own file has it."
)
@click.option("--proxy", is_flag=True, default=None, help="A proxy in front provides TLS.")
@config_option
def serve(config: Path | None, **options: str | int | None) -> None:
    """Collect spools, OTLP spans and browser events, and show the dashboard.

    The options override those of [serve] in footfall.toml. A server that other machines can reach needs TLS, a token
    for senders and another for readers.

    \b
    footfall serve
    FOOTFALL_SEND_TOKEN=... FOOTFALL_READ_TOKEN=... footfall serve --host 0.0.0.0 --proxy
    """
    from footfall_collector.serve import server

    server.serve(config, overrides={key: value for key, value in options.items() if value is not None})
