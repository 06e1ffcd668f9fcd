"""The version, below all that needs it."""

VERSION = "0.2.0"
