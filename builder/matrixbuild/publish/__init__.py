"""Staging, releasing and finding images in a registry, and exporting wheels."""
