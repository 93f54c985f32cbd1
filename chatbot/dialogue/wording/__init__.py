"""Generate, verify and rank: from a plan to the words of a reply."""
