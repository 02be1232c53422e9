"""Numba's compiler, without the work that kernels and stages do not need.

Left to itself, Numba optimises every stage in full and makes machine code of it, only to inline it
and begin again. Here a stage gets just the first, quick round. Cutting more rounds saves little,
and changes which products LLVM fuses into sums, and so the last bit of some results.
"""

import gc
from typing import Any

from numba.core import codegen, compiler, imputils, typed_passes, untyped_passes
from numba.core.compiler_machinery import register_pass

from vr_envs.jit.lowering import KernelLower, StageLower

# These serve `with`, inner functions, `literal_unroll` and arithmetic on whole arrays.
_UNUSED_PASSES = (
    untyped_passes.WithLifting,
    untyped_passes.InlineClosureLikes,
    untyped_passes.MakeFunctionToJitFunction,
    untyped_passes.LiteralUnroll,
    untyped_passes.LiteralPropagationSubPipelinePass,
    typed_passes.NopythonRewrites,
)


class _StageLibrary(codegen.JITCodeLibrary):
    """Holds code for kernels to link, and is never run itself."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


@register_pass(mutates_CFG=True, analysis_only=False)
class _KernelLowering(typed_passes.NativeLowering):
    _name = "vr_envs_kernel_lowering"
    lowering_class = KernelLower


@register_pass(mutates_CFG=True, analysis_only=False)
class _StageLowering(typed_passes.NativeLowering):
    _name = "vr_envs_stage_lowering"
    lowering_class = StageLower

    def run_pass(self, state: Any) -> bool:
        state.library = _StageLibrary(state.targetctx.codegen(), state.func_id.func_qualname)
        state.flags.no_compile = True
        super().run_pass(state)
        state.flags.no_compile = False
        # Numba files a function under its entry point, which can be any built-in of its own.
        state.cr = state.cr._replace(cfunc=[].append)
        call = imputils.user_function(state.cr.fndesc, [state.library])
        state.targetctx._defns[state.cr.cfunc].append(call, tuple(state.args))
        return True


class StagePipeline(compiler.CompilerBase):
    _lowering: Any = _StageLowering

    def define_pipelines(self) -> list[Any]:
        manager = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        manager.passes = [
            (self._lowering if each is typed_passes.NativeLowering else each, description)
            for each, description in manager.passes
            if each not in _UNUSED_PASSES
        ]
        manager.finalize()
        return [manager]


class KernelPipeline(StagePipeline):
    _lowering = _KernelLowering

    def compile_extra(self, func: Any) -> Any:
        """The compiler makes millions of objects and keeps most, so collections would be wasted."""
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(func)
        finally:
            if was_collecting:
                gc.enable()

    # CPython asks the system for memory whenever a call passes the end of a 16 kB block of frames,
    # as the compiler's deep recursion does all the time. One huge frame gets it a block for all.
    compile_extra.__code__ = compile_extra.__code__.replace(co_stacksize=2**15)
