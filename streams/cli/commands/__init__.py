"""One module per command or family of commands. Each holds a Typer app named `commands`."""
