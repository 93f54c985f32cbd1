"""The owner's page, at a private link."""
