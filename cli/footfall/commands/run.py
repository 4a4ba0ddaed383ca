import click

from footfall.launch import launch
from footfall.options import pointcuts_option


@click.command(context_settings={"allow_interspersed_args": False})
@pointcuts_option
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def run(pointcuts: str | None, command: tuple[str, ...]) -> None:
    """Run a command with the agent on, for it and its Python children.

    The command takes this process's place, so its signals and exit status are its own.

    \b
    footfall run -- gunicorn shop.wsgi
    footfall run --pointcuts /etc/shop/pointcuts.toml -- python worker.py
    """
    launch(list(command), pointcuts)
