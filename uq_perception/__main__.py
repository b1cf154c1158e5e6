import sys

from uq_perception.cli.main import main

sys.exit(main())
