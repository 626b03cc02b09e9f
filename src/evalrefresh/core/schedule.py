"""When refreshes are due, and which quarter a moment falls in."""

import zoneinfo
from datetime import UTC, datetime, timedelta
from functools import cache

from cronsim import CronSim, CronSimError
from pydantic import field_validator

from evalrefresh.core.names import quarter_of
from evalrefresh.core.section import Section


@cache
def _zones() -> dict[str, str]:
    return {name.lower(): name for name in zoneinfo.available_timezones()}


class Schedule(Section):
    cron: str = "0 2 1 1,4,7,10 *"
    timezone: str = "UTC"
    active: bool = True

    @field_validator("cron")
    @classmethod
    def _five_fields(cls, cron: str) -> str:
        # With six, cron dialects disagree on which is the seconds.
        if len(fields := cron.split()) != 5:
            raise ValueError("should be minute, hour, day, month and weekday: 0 2 1 1,4,7,10 *")
        try:
            next(CronSim(" ".join(fields), datetime.now(UTC)))
        except (CronSimError, StopIteration) as error:
            raise ValueError(f"is no schedule: {str(error).lower() or 'it never comes'}") from None
        return " ".join(fields)

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        if known := _zones().get(name.lower().replace(" ", "_")):
            return known
        raise ValueError("should be a time zone's name, such as UTC or Europe/Berlin")

    def _local(self, moment: datetime | None) -> datetime:
        # By way of a timestamp, since Prefect's own subclass of datetime misleads cronsim.
        seconds = (moment or datetime.now(UTC)).timestamp()
        return datetime.fromtimestamp(seconds, zoneinfo.ZoneInfo(self.timezone))

    def quarter_at(self, moment: datetime | None = None) -> str:
        """The quarter in the schedule's time zone. Here and below, the default is now."""
        return quarter_of(self._local(moment).date())

    def last_due(self, moment: datetime | None = None) -> str:
        """The quarter of the last scheduled time that has come."""
        after = self._local(moment) + timedelta(seconds=1)
        return self.quarter_at(next(CronSim(self.cron, after, reverse=True)))

    def next_time(self, moment: datetime | None = None) -> datetime:
        return next(CronSim(self.cron, self._local(moment)))
