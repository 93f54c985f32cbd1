"""Reading a PDF, which has only marks on pages: lines, columns and tables are worked out."""
