from pathlib import Path

import click


@click.command()
@click.option(
    "--folder",
    type=click.Path(file_okay=False, path_type=Path),
    default="footfall-demo",
    show_default=True,
    help="Where the demo keeps its configuration and data.",
)
@click.option("--serve", is_flag=True, help="Then open the dashboard on the demo's data.")
@click.option("--port", type=click.IntRange(0, 65535), default=4318, show_default=True, help="The dashboard's port.")
def demo(folder: Path, serve: bool, port: int) -> None:
    """Run the whole product on a bundled helpdesk with simulated users.

    \b
    footfall demo
    footfall demo --serve
    """
    from footfall.demo.tour import tour

    home = tour(folder)
    if serve:
        from footfall_collector.serve import server

        server.serve(folder / "footfall.toml", home, overrides={"port": port}, on_ready=_open)


def _open(url: str) -> None:
    import sys
    import threading
    import webbrowser

    click.echo(f"\nThe dashboard is at {url}. Press Ctrl+C to stop.")
    if sys.stdout.isatty():
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
