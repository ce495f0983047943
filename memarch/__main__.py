"""The entry point."""

import sys


def main() -> None:
    """What other agents start skips the command-line library. It is slow to load, and on a bad argument it exits with
    the code by which a hook blocks the user's prompt."""
    arguments = sys.argv[1:]
    home, command = (
        (arguments[1], arguments[2:]) if arguments[:1] == ["--home"] and arguments[2:] else (None, arguments)
    )
    match command:
        case ["hook", *rest] if not {"-h", "--help"}.intersection(rest):
            from memarch.interfaces.hook import run_hook

            run_hook(home)
        case ["mcp"] | ["mcp", "--client", _]:
            from memarch.interfaces.mcp.stdio import serve_stdio

            serve_stdio(home, command[2] if command[1:] else None, ())
        case _:
            from memarch.interfaces.cli.main import run_app

            run_app()


if __name__ == "__main__":
    main()
