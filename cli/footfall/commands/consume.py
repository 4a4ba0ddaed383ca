from pathlib import Path

import click

from footfall.options import config_option, retry_option

_REMARKS = {"unreadable": "unreadable messages", "lines": "unreadable lines", "held": "set aside"}


@click.command()
@click.argument("names", metavar="[QUEUE]...", nargs=-1)
@click.option("--from", "url", metavar="URL", help="Read this queue, and not those in the configuration file.")
@click.option("--follow", is_flag=True, help="Keep reading until stopped.")
@click.option("--held", is_flag=True, help="Read the messages that were set aside earlier.")
@click.option("--without-users", is_flag=True, help="Store spans that were made with another key, without their users.")
@retry_option
@config_option
def consume(
    names: tuple[str, ...], url: str | None, follow: bool, retry_for: int, config: Path | None, **treatment: bool
) -> None:
    """Store what waits in RabbitMQ or Kafka: shipped spans, events or log lines.

    It reads each [[queue]] of the configuration file, or the named ones. A message is acknowledged once it is stored.

    \b
    footfall consume --follow
    footfall consume --from 'amqp://user:password@localhost/?queue=footfall'
    footfall consume spans --held --without-users
    """
    from footfall_analyzer.config import read_config
    from footfall_analyzer.store import open_store
    from footfall_collector.logging_setup import configure_logging
    from footfall_collector.queues.consumer import Consumer, Plan, run_all
    from footfall_collector.queues.contents import Contents
    from footfall_collector.queues.settings import configured_sources, typed_source
    from footfall_collector.signals import stop_signal

    if url and names:
        raise click.UsageError("give either --from or the names of queues")
    configure_logging()
    settings = read_config(config)
    sources = [typed_source(url)] if url else configured_sources(settings, names)
    contents = [Contents(settings, source, **treatment) for source in sources]
    with open_store() as store:
        plan = Plan(stop_signal(), follow, retry_for)
        consumers = [Consumer(store, each, plan) for each in contents]
        run_all(consumers, plan)
    for consumer in consumers:
        counts = consumer.counts
        remarks = "".join(f", {text} {counts[name]:,}" for name, text in _REMARKS.items() if counts[name])
        click.echo(f"{consumer.source.name}: messages {counts['messages']:,}, events {counts['events']:,}{remarks}")
