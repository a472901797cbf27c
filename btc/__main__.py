import sys

from btc.cli import main

sys.exit(main())
