"""For an ablation: the streaming planner, but with no say in how a cell's airtime is shared."""

from vr_agents.planning.streaming.planner import StreamingPlanner


class EqualShares(StreamingPlanner):
    """In a cell that is not silent, every user works, with the same weight."""

    def act(self, observations, explore):
        actions = super().act(observations, explore)
        priorities = actions[:, : self.task.config.max_candidates]
        priorities[:] = priorities.any(axis=1, keepdims=True)
        return actions
