"""Keeps a viewer's catalogue of watches equal to ``NAME.watches``."""

from tdtstream.kafka.client.cursor import Cursor
from tdtstream.kafka.deployment.context import Deployment
from tdtstream.kafka.deployment.retrying import persevere
from tdtstream.kafka.state.watches import place_of_list, read_changes, read_list
from tdtstream.watching.catalogue import Catalogue

_STAGE, _PART = "viewer", "viewer's list of watches"


class WatchReader:
    """The list is small enough to read at every start, so it keeps no position."""

    def __init__(self, deployment: Deployment, catalogue: Catalogue) -> None:
        self._deployment = deployment
        self._catalogue = catalogue

    async def run(self) -> None:
        await persevere(self._deployment, _STAGE, _PART, self._follow)

    async def _follow(self) -> None:
        deployment = self._deployment
        async with Cursor.open(deployment.settings.kafka, place_of_list(deployment)) as cursor:
            self._catalogue.replace(await read_list(cursor))
            deployment.health.clear(_PART)
            while True:
                self._catalogue.update(await read_changes(cursor))
