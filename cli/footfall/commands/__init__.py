"""The commands. Each module here holds the command of the same name, and imports the engine only when it runs."""

import importlib
import pkgutil

import click

from footfall_agent.errors import suggestion


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        names = self.list_commands(ctx)
        if cmd_name not in names:
            ctx.fail(f"there is no command {cmd_name!r}{suggestion(cmd_name, names)}")
        command: click.Command = getattr(importlib.import_module(f"{__name__}.{cmd_name}"), cmd_name)
        return command


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="footfall")
def footfall() -> None:
    """Learn how your product is really used, customer by customer.

    Start with `footfall demo`. State lives in $FOOTFALL_HOME, by default ./.footfall.
    """
