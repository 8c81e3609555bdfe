"""Builds an environment in a folder on this machine, with no engine and no root."""
