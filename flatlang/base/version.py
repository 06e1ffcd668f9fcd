"""The version, below all that needs it."""

VERSION = "0.1.0"
