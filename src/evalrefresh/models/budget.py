"""A model's caps on calls and tokens, which hold for one run of a command."""

from evalrefresh.core.errors import CapReached
from evalrefresh.core.model_params import Limits


class Budget:
    """A call reserves the most that it can take, so that calls in flight never overshoot a cap."""

    def __init__(self, name: str, limits: Limits) -> None:
        self._name, self._limits = name, limits
        self._calls = self._spent = self._reserved = 0

    def allows(self, tokens: int) -> bool:
        """Whether a call could start if those in flight turned out to take nothing."""
        return self._calls != self._limits.max_calls and self._within(self._spent + tokens)

    def reserve(self, tokens: int) -> bool:
        """Count a call as started, unless it has to wait to see what those in flight take."""
        if not self._within(self._spent + self._reserved + tokens):
            return False
        self._calls += 1
        self._reserved += tokens
        return True

    def settle(self, reserved: int, spent: int) -> None:
        self._reserved -= reserved
        self._spent += spent

    def reached(self, remaining: int, total: int) -> CapReached:
        if self._calls == self._limits.max_calls:
            cap = f'its "max_calls" of {self._calls:,}'
        else:
            cap = (
                f'its "max_total_tokens" of {self._limits.max_total_tokens:,} (it took '
                f'{self._spent:,}, and a call needs room for its request and "max_tokens")'
            )
        return CapReached(
            f'The model "{self._name}" reached {cap}. {remaining:,} of {total:,} replies remain. '
            "Run the command again to go on, or raise the cap in params.yaml."
        )

    def _within(self, tokens: int) -> bool:
        return tokens <= (self._limits.max_total_tokens or tokens)
