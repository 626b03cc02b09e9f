"""Who may sign and read, as the ledger's `init` and `member` events say."""

from dataclasses import dataclass, field, replace

from evalrefresh.core.types import Json

RECOVERY = "(recovery)"


@dataclass(frozen=True)
class Member:
    name: str
    key: str
    """Verifies their signatures."""
    recipient: str
    """Encrypts to them."""


@dataclass(frozen=True)
class Roster:
    """Files are sealed to every member, the recovery key and the epoch's key.

    The `keyring` holds every epoch's key, sealed to today's members, so that one who joins later
    can read what came before. Removing anyone starts an epoch whose key they never had.
    """

    members: dict[str, Member] = field(default_factory=dict)
    """By `key`."""
    founder: str = ""
    recovery: Member | None = None
    epoch: int = 1
    epoch_recipient: str | None = None
    keyring: str | None = None

    @property
    def holders(self) -> list[str]:
        """The recipients of the keyring."""
        return [one.recipient for one in (*self.members.values(), self.recovery) if one]

    @property
    def readers(self) -> list[str]:
        return [*self.holders, *filter(None, [self.epoch_recipient])]

    def named(self, name: str) -> Member | None:
        return next(
            (m for m in self.members.values() if m.name.casefold() == name.casefold()), None
        )

    def objection(self, type: str, key: str, actor: str) -> str | None:
        """Why `key` may not sign such an event as `actor`, if it may not."""
        if not self.founder:
            return None
        if self.recovery and key == self.recovery.key and (type, actor) == ("member", RECOVERY):
            return None
        if key not in self.members:
            return "is signed by a key that is not this workspace's"
        # The founder goes by git's name of the day, but never by another member's.
        own, claimed = self.members[key], self.named(actor)
        if claimed != own and (claimed or key != self.founder):
            return f"is signed by {own.name} under another name"
        return None

    def after(self, type: str, key: str, actor: str, data: Json) -> "Roster":
        if type not in ("init", "member"):
            return self
        roster = self
        if type == "init":
            roster = Roster({key: Member(actor, key, data.get("recipient", ""))}, founder=key)
        elif data["action"] == "add":
            added = Member(data["name"], data["key"], data["recipient"])
            roster = replace(self, members=self.members | {added.key: added})
        elif data["action"] == "remove":
            left = {name: one for name, one in self.members.items() if name != data["key"]}
            roster = replace(self, members=left)
        if "recovery" in data:
            roster = replace(roster, recovery=Member(RECOVERY, **data["recovery"]))
        sealing = ("epoch", "epoch_recipient", "keyring")
        return replace(roster, **{name: data[name] for name in sealing if name in data})
