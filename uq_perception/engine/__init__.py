"""Runs a bundle's graphs on whichever backend the machine has."""
