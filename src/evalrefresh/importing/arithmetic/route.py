"""From a record to a template's keys."""

import math

from evalrefresh.importing.arithmetic.domains import choose_domains
from evalrefresh.importing.arithmetic.guards import find_guards
from evalrefresh.importing.arithmetic.people import Person, find_people
from evalrefresh.importing.arithmetic.soundness import Suspect
from evalrefresh.importing.arithmetic.spec import reworded, with_new_answers
from evalrefresh.importing.arithmetic.working import MAX_CHARACTERS, work_out
from evalrefresh.importing.record import Record, Static, Varied

MIN_VARIANTS = 6
"""The original, and one for each form of a release."""
ROUTE = "worked arithmetic"


def vary_arithmetic(record: Record) -> Varied | Static:
    """Vary the numbers whose role the solution makes certain, and the names; or names alone."""
    numbers = vary_numbers(record)
    if isinstance(numbers, Varied | Suspect) or len(record.question) > MAX_CHARACTERS:
        return numbers
    people = find_people(record.question, choices=32)
    if _namings(people) < MIN_VARIANTS:
        return numbers
    return Varied(ROUTE, "new wording", reworded(record, people))


def vary_numbers(record: Record) -> Varied | Static:
    """A template with new answers, or the reason why there is none."""
    working = work_out(record)
    if isinstance(working, Static):
        return working
    guards = find_guards(working)
    trial = choose_domains(working, guards)
    people = find_people(record.question, choices=12)
    if trial is None or trial.variants * _namings(people) < MIN_VARIANTS:
        return Static("too few other values keep the steps valid")
    return Varied(ROUTE, "new answers", with_new_answers(working, trial.domains, guards, people))


def _namings(people: list[Person]) -> int:
    return math.prod(len(person.names) for person in people)
