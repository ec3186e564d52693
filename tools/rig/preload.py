"""Imported once by the fork server, so that a run can afford to start hundreds of daemons."""

import tdtstream.cli.commands.run.body  # noqa: F401
import tools.rig.launcher  # noqa: F401
from tdtstream.detection import warm_up

warm_up()
