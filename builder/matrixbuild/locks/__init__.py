"""Locks: the packages that each combination was last built with, which later builds follow."""
