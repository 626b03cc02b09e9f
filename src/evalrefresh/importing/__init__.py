"""Users' files in: from rows to records, and from records to templates. Internal."""
