"""Keys, encryption, the ledger, git and DVC. Internal."""
