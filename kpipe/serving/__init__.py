"""The Prefect server and worker that kpipe starts."""
