"""From a record to a template's keys."""

from evalrefresh.importing.record import Record, Static, Varied


def vary_arithmetic(record: Record) -> Varied | Static:
    return Static("no number has a certain role" if record.solution else "no worked solution")
