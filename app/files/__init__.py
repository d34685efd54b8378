"""Importers and export."""
