"""Where metrics, health checks, the API and the dashboard are served."""

from tdtstream.settings.section import Section


class HttpSettings(Section):
    host: str = "127.0.0.1"
    """The address to listen on."""
    port: int = 8080
    """The port to listen on."""
