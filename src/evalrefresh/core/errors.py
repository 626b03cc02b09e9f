"""Errors that users see. Prefect stores their messages, so none may quote private text."""


class Error(Exception):
    """Base of every error that evalrefresh raises on purpose."""

    exit_status = 3


class InputError(Error):
    """A file, setting or argument is wrong. The message says where, and what to do."""

    exit_status = 2


class IntegrityError(Error):
    """The ledger, or a file that it signs, is not what was written."""

    exit_status = 1


class TransientError(Error):
    """A remote or a download failed. Nothing is lost, and trying again may work."""
