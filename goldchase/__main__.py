"""Where the `goldchase` command starts."""

import gc
import sys


def main() -> int:
    gc.set_threshold(50_000)  # Loading makes no garbage, and looking for some takes 1.5 ms.
    from goldchase import cli

    return cli.main()


if __name__ == "__main__":
    sys.exit(main())
