"""`faro-hw audit`: the commands on the log."""

import typer

from faro_hw.cli.audit import checking, keeping, reading

app = typer.Typer(help="Read, verify and keep the audit log.", no_args_is_help=True)
app.command("list")(reading.list_)
app.command()(reading.show)
app.command()(reading.report)
app.command()(checking.verify)
app.command()(checking.key)
app.command()(checking.stats)
app.command()(keeping.export)
app.command()(keeping.backup)
app.command()(keeping.prune)
