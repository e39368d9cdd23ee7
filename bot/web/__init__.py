"""The web panel: pages rendered on the server, and kept current over a WebSocket."""
