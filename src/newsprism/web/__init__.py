"""The web app and the HTTP API, both thin layers over a collection."""
