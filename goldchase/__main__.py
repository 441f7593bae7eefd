import sys

from goldchase.cli import main

sys.exit(main())
