"""The HTTP side: metrics and health for every process, and the viewer's API and dashboard."""
