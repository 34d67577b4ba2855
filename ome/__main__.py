"""The `ome` command."""

import sys


def main() -> None:
    # A hook runs on every prompt and tool call, so it must not pay for importing the CLI.
    if sys.argv[1:2] == ["hook"] and "--help" not in sys.argv:
        from ome.hook.entry import run_hook

        run_hook(sys.argv[2:])
    else:
        from ome.cli.app import run

        sys.exit(run(sys.argv[1:]))


if __name__ == "__main__":
    main()
