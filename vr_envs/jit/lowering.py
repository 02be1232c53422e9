"""Numba's translation into LLVM's language, without needless copies of large named tuples.

LLVM would remove the copies, but they take longer to write and to remove than the rest of the code.
"""

from collections import Counter
from typing import Any

from numba import types
from numba.core import ir, lowering
from numba.extending import models, register_model


class KernelLower(lowering.Lower):
    def init(self) -> None:
        """What only the first block assigns, such as an argument, needs no place on the stack."""
        super().init()
        assigned = {
            label: [each.target.name for each in block.find_insts(ir.Assign)]
            for label, block in self.blocks.items()
        }
        counts = Counter(name for names in assigned.values() for name in names)
        constant = {name for name in assigned[self.firstblk] if counts[name] == 1}
        self._singly_assigned_vars |= set() if self._disable_sroa_like_opt else constant

    def delvar(self, name: str) -> None:
        """Without reference counts, there is nothing to release."""


class StageLower(KernelLower):
    def init(self) -> None:
        """Callers read the same description of the arguments, so both sides agree."""
        super().init()
        self.fndesc.argtypes = tuple(
            _Whole(kind) if isinstance(kind, types.BaseTuple | types.Array) else kind
            for kind in self.fndesc.argtypes
        )


class _Whole(types.Type):
    """An argument that travels as one value, where Numba would pass each of its numbers apart."""

    def __init__(self, kind: Any) -> None:
        self.kind = kind
        super().__init__(f"Whole({kind})")

    @property
    def key(self) -> Any:
        return self.kind


@register_model(_Whole)
class _WholeModel(models.PrimitiveModel):
    def __init__(self, manager: Any, whole: _Whole) -> None:
        super().__init__(manager, whole, manager.lookup(whole.kind).get_value_type())
