"""The artefact store and its SQL views."""
