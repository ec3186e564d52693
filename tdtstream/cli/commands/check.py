"""`tdtstream check`: will the daemon work with these settings?"""

import typer

from tdtstream.cli.options import ConfigOption
from tdtstream.cli.terminal import escape_controls


def check(config: ConfigOption = None) -> None:
    """Test the settings, the models, the broker, its topics and rights, and the latest input.

    It writes no record and does not disturb a running daemon. The exit status is 1 on a failure.
    """
    import asyncio

    from tdtstream.kafka.tools.checking import Verdict, check_deployment
    from tdtstream.settings import load_settings

    async def print_findings() -> bool:
        failed = False
        async for finding in check_deployment(load_settings(config)):
            message = escape_controls(finding.message)
            print(f"{finding.verdict:<5} {finding.subject:<9} {message}", flush=True)
            failed |= finding.verdict is Verdict.FAIL
        return failed

    raise typer.Exit(int(asyncio.run(print_findings())))
