import sys

from tenor.jobs.cli.main import main

sys.exit(main())
