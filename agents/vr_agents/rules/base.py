"""What every rule shares."""

from vr_agents.builtin.base import BuiltinAgent


class Rule(BuiltinAgent):
    """An agent that needs no training. Whatever it remembers, it takes from its observations."""

    learns = False

    def _build(self) -> None:
        self.reset()

    def reset(self) -> None:
        """Forget the last episode."""
