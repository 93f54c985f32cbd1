"""What the parser learns from, and how."""
