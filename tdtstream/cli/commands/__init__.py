"""A module or a package for each command.

Declaring a command must import nothing slow, so that `--help` is instant. A short command imports
what it needs inside its function. A longer one is a package: `__init__` declares the options and
the help, and imports `body`, which does the work, only when the command runs.
"""
