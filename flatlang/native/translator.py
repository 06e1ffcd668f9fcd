"""Takes an entry's name and argument types, and leaves LLVM modules as text, with what the host needs to run them."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from flatlang.native import crew, prelude
from flatlang.native.emitter import Emitter, unpacked
from flatlang.native.scope import GlobalScope, Meaning
from flatlang.native.statements import translate_function
from flatlang.native.types import NativeType, registers, tuple_of
from flatlang.native.unit import Instance, Layout, NativeObstacle, Place, Unit

# How many instructions the copies of one function may add by being inlined. Compile time grows with them.
INLINING_ALLOWANCE = 200
# A call costs about this many instructions, so copies of this size add nothing.
CALL_SIZE = 8
# LLVM takes more than linear time over a huge function.
LARGEST_INLINED = 2000
# Past this many instructions in one function, optimising takes seconds and gigabytes, so it is left out.
LARGEST_OPTIMISED = 4000


class LlvmModules(NamedTuple):
    main: str
    vector_loops: str  # functions for LLVM's full pipeline, which is too slow to use on all
    is_huge: bool


class Translation(NamedTuple):
    source: LlvmModules | None
    layout: Layout
    arguments: Place
    result: Place
    meanings: dict[str, Meaning]
    obstacles: list[NativeObstacle]


def translate(scope: GlobalScope, name: str, types: tuple[NativeType, ...]) -> Translation:
    unit = Unit(scope, translate_function)
    arguments = result = unit.layout.place(tuple_of(types))
    source = None
    if unit.meaning(name).kind != "function":
        unit.obstacles.append(NativeObstacle(name, 0, "it is not a function of the subset"))
    elif not (function := unit.instance(name, types)).refusal:
        entry = Emitter(unit, Instance("@entry", ()))
        result = entry.hand_over(entry.call_instance(function, unpacked(entry.read(arguments))))
        entry.jump("failed")
        body = "\n".join(entry.lines)
        source = _source(unit, function, f"define void @entry(ptr %context) nounwind {{\n{body}\nfailed:\nret void\n}}")
    return Translation(source, unit.layout, arguments, result, unit.meanings, list(dict.fromkeys(unit.obstacles)))


def _callees_first(roots: Iterable[Instance], *, into_vector_loops: bool = True) -> list[Instance]:
    seen: set[Instance] = set()
    order = []

    def visit(instance: Instance) -> None:
        if instance not in seen:
            seen.add(instance)
            if into_vector_loops or not instance.wants_vectors:
                for callee in instance.callees:
                    visit(callee)
            order.append(instance)

    for root in roots:
        visit(root)
    return order


def _inlined(instances: list[Instance]) -> set[Instance]:
    calls = Counter(callee for instance in instances for callee in instance.callees)
    sizes: dict[Instance, int] = {}
    for instance in instances:
        size = instance.size + sum(sizes.get(callee, CALL_SIZE) for callee in instance.callees)
        added = (size - CALL_SIZE) * (calls[instance] - 1)
        is_cheap = size <= 2 * CALL_SIZE or (added <= INLINING_ALLOWANCE and size <= LARGEST_INLINED)
        if is_cheap and not instance.recursive and not instance.wants_vectors:
            sizes[instance] = size
    return set(sizes)


def _signature(unit: Unit, instance: Instance) -> str:
    parameters = [f"ptr align 8 dereferenceable({8 * unit.layout.words}) %context"]
    parameters += [f"{register} %p{index}" for index, register in enumerate(registers(tuple_of(instance.parameters)))]
    return f"fastcc {instance.returned()} {instance.symbol}({', '.join(parameters)}) nounwind"


def _source(unit: Unit, function: Instance, entry: str) -> LlvmModules:
    everything = _callees_first([function])
    inlined = _inlined(everything)
    shared = _shared_text(unit)

    def defined(instance: Instance) -> str:
        linkage = "" if instance.wants_vectors else "internal"
        attribute = "alwaysinline" if instance in inlined else ""
        return f"define {linkage} {_signature(unit, instance)} {attribute} {{\n{instance.body}\n}}"

    main = [
        f"declare {_signature(unit, instance)}" if instance.wants_vectors else defined(instance)
        for instance in _callees_first([function], into_vector_loops=False)
    ]
    vector_loops = list(map(defined, _callees_first(instance for instance in everything if instance.wants_vectors)))
    is_huge = any(instance.size > LARGEST_OPTIMISED and not instance.wants_vectors for instance in everything)
    return LlvmModules(
        "\n".join([entry, *main, shared]), "\n".join([*vector_loops, shared]) if vector_loops else "", is_huge
    )


def _shared_text(unit: Unit) -> str:
    lines = [prelude.HOST, prelude.ARENA * unit.layout.uses_arena, crew.CREW * unit.layout.uses_crew]
    lines += [f"{name} = private unnamed_addr constant {contents}" for contents, name in unit.tables.items()]
    lines.append(f'{prelude.RARELY} = !{{!"branch_weights", i32 1, i32 2000}}\n{prelude.ALIAS_ROOT} = !{{!"memory"}}')
    end = prelude.FIRST_BUFFER_TAG + len(unit.layout.buffers)
    for tag in range(prelude.CONTEXT_TAG, end):
        lines.append(f"!{tag} = !{{!{end + tag}, !{end + tag}, i64 0}}")
        lines.append(f'!{end + tag} = !{{!"area {tag}", {prelude.ALIAS_ROOT}, i64 0}}')
    return "\n".join(lines)
