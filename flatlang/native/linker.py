"""Takes LLVM modules as text and leaves callable machine code. Only this module uses llvmlite."""

import ctypes
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm

from flatlang.base.cache import cached
from flatlang.base.diagnostics import Diagnostic, PlatformError
from flatlang.native import crew
from flatlang.native.prelude import PYTHON_FUNCTIONS
from flatlang.native.translator import LlvmModules

# The GIL stays held, and an exception that the host left pending is raised on return.
ENTRY = ctypes.PYFUNCTYPE(None, ctypes.c_void_p)

_crew = (ctypes.c_int64 * crew.CREW_WORDS)()

LEAN_PASSES = (
    "global_dead_code_eliminate",
    "sroa",
    "simplify_cfg",
    "always_inliner",
    "sroa",
    "instruction_combine",
    "simplify_cfg",
    "new_gvn",
    "jump_threading",
    "instruction_combine",
    "simplify_cfg",
    "global_dead_code_eliminate",
)


class MachineCode:
    """The machine code is freed with this object."""

    def __init__(self, source: LlvmModules) -> None:
        recipe = Path(__file__).read_text(encoding="utf-8")
        key = "\n".join([*map(str, source), *_processor(), str(llvm.llvm_version_info), recipe])
        object_code = cached(key, lambda: _compile(source))
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(object_code))
        self._engine.finalize_object()
        self.run = ENTRY(self._engine.get_function_address("entry"))


@cache
def hire(thread: int) -> None:
    """Starts this one of the crew's threads. It lasts as long as the process, so what it uses is never freed."""
    word, python = ctypes.c_void_p, ctypes.pythonapi
    code = MachineCode(LlvmModules(crew.HAND, "", is_huge=False))
    python.Py_IncRef(ctypes.py_object((code, _crew)))
    for place in (crew.NEVER_FREE, crew.LOCKS + thread):
        if not _crew[place]:
            _crew[place] = lock = ctypes.PYFUNCTYPE(word)(("PyThread_allocate_lock", python))()
            python.PyThread_acquire_lock(word(lock), 1)
    # If the system has no thread to give, the others do its share.
    python.PyThread_start_new_thread(code.run, word(thread))


@cache
def _processor() -> tuple[str, str, str]:
    """Readies LLVM for this computer, and describes it."""
    try:
        llvm.check_jit_execution()
    except OSError:
        title = "this system forbids executable memory, which flatlang needs for its machine code"
        notes = ["a security policy does that, such as SELinux or systemd's MemoryDenyWriteExecute"]
        hint = "`--no-jit` (from Python, `jit=False`) gives the same result without it, more slowly"
        raise PlatformError(Diagnostic(title, notes=notes, help=hint)) from None
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    for name in PYTHON_FUNCTIONS:
        llvm.add_symbol(name, ctypes.cast(ctypes.pythonapi[name], ctypes.c_void_p).value)
    llvm.add_symbol("flatlang_crew", ctypes.addressof(_crew))
    return llvm.get_process_triple(), llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def _target_machine(level: int = 1) -> Any:
    triple, name, features = _processor()
    return llvm.Target.from_triple(triple).create_target_machine(cpu=name, features=features, opt=level, jit=True)


def _compile(source: LlvmModules) -> bytes:
    # A context of its own takes the module's types and constants with it when it goes.
    with llvm.create_context() as context, _target_machine(int(not source.is_huge)) as machine, ExitStack() as modules:
        main = modules.enter_context(_parsed(source.main, context, machine))
        if not source.is_huge:
            _optimised(main, machine, in_full=False)
        if source.vector_loops:
            main.link_in(_optimised(_parsed(source.vector_loops, context, machine), machine, in_full=True))
        return bytes(machine.emit_object(main))


def _parsed(text: str, context: Any, machine: Any) -> Any:
    module = llvm.parse_assembly(text, context)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    return module


def _optimised(module: Any, machine: Any, *, in_full: bool) -> Any:
    options = llvm.create_pipeline_tuning_options(speed_level=2)
    options.loop_vectorization = True
    with llvm.create_pass_builder(machine, options) as builder:
        passes = builder.getModulePassManager() if in_full else llvm.create_new_module_pass_manager()
        for name in () if in_full else LEAN_PASSES:
            getattr(passes, f"add_{name}_pass")()
        passes.run(module, builder)
        # llvmlite's own `close` finds an empty method first, and leaks the passes.
        llvm.newpassmanagers.NewPassManager._dispose(passes)
        passes.detach()
    return module
