"""A lock lasts longer when its owner has a high priority.

Build it in this folder:
    componentize-py -d ../../../wit -w lock-expiry-policy componentize policy -o policy.wasm
"""

from componentize_py_types import Err
from wit_world import exports
from wit_world.exports.about import Description, Setting
from wit_world.exports.lock_expiry import Lock, OwnerState, Verdict, Verdict_Expire, Verdict_Hold
from wit_world.imports.types import Context, Node

SECOND = 1_000_000_000
PRIORITY = Setting("priority", "1000", "Owners of at least this priority keep a lock for 30 minutes, not 5.")


def high_priority(settings: list[tuple[str, str]]) -> int:
    try:
        return int(dict(settings).get(PRIORITY.name, PRIORITY.default))
    except ValueError:
        raise Err("priority must be a whole number") from None


class About(exports.About):
    def describe(self) -> Description:
        return Description("priority-lock", "0.1.0", [PRIORITY])

    def check_settings(self, settings: list[tuple[str, str]]) -> None:
        high_priority(settings)


class LockExpiry(exports.LockExpiry):
    def decide(self, context: Context, node: Node, lock: Lock) -> Verdict:
        if lock.owner == OwnerState.DONE:
            return Verdict_Expire("its owner is done")
        is_high = lock.owner_pod is not None and lock.owner_pod.priority >= high_priority(context.settings)
        seconds = 1800 if is_high else 300
        written = lock.stamped if lock.stamped is not None and lock.stamped <= context.now else lock.standing_since
        left = written + seconds * SECOND - context.now
        return Verdict_Hold(left) if left >= 0 else Verdict_Expire(f"it is older than {seconds} s")
