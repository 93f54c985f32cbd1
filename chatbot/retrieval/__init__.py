"""Replies with slots in place of their facts, and the search for those that suit a context."""
