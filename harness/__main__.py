"""The entry point of goldchase-harness."""

import sys

from harness import command


def main() -> int:
    def work() -> int:
        from harness import cli

        return cli.run(sys.argv[1:])

    return command.run("goldchase-harness", work)


if __name__ == "__main__":
    sys.exit(main())
