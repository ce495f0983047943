"""The entry point."""

import sys


def main() -> None:
    """A hook skips the command-line library, which is slow to load and exits with the code that blocks a prompt."""
    match sys.argv[1:]:
        case ["hook", *rest] if not {"-h", "--help"}.intersection(rest):
            home = None
        case ["--home", home, "hook", *rest] if not {"-h", "--help"}.intersection(rest):
            pass
        case _:
            from memarch.interfaces.cli.main import run_app

            return run_app()
    from memarch.interfaces.hook import run_hook

    return run_hook(home)


if __name__ == "__main__":
    main()
