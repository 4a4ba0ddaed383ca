"""The commands. Each module here holds the command of the same name, and imports the engine only when it runs."""

import importlib
import os
import pkgutil

import click

from footfall_agent.errors import suggestion


class _Text(click.types.StringParamType):
    """An argument can hold any bytes, which only a file's name has a use for."""

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        try:
            value.encode()
        except UnicodeEncodeError:
            self.fail(f"{repr(os.fsencode(value)).removeprefix('b')} is not UTF-8 text", param, ctx)
        return value


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [module.name for module in pkgutil.iter_modules(__path__)]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        names = self.list_commands(ctx)
        if cmd_name not in names:
            ctx.fail(f"there is no command {cmd_name!r}{suggestion(cmd_name, names)}")
        command: click.Command = getattr(importlib.import_module(f"{__name__}.{cmd_name}"), cmd_name)
        for parameter in command.params:
            if parameter.type is click.STRING:
                parameter.type = _Text()
        return command


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.version_option(package_name="footfall")
def footfall() -> None:
    """Learn how your product is really used, customer by customer.

    Start with `footfall demo`. State lives in $FOOTFALL_HOME, by default ./.footfall.
    """
