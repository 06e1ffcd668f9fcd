"""Walkers' tables, highways and skips. Their loops are in the kernel: walking, tiles, crowds, hunting and proving."""
