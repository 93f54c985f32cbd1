"""Prose as knowledge: its sentences, and the search for those that may answer."""
