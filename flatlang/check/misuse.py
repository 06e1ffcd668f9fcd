"""Refuses what handlers and conditions may not do."""

from __future__ import annotations

from collections.abc import Iterator

from flatlang.analysis.effects import SCRIPT_ONLY, VERDICTS, effects_of
from flatlang.base.diagnostics import Span
from flatlang.check.list_fields import refuse_edited_copies
from flatlang.check.lost_writes import refuse_lost_writes
from flatlang.check.mistakes import Mistake
from flatlang.language import ir
from flatlang.language.code import TICK_HOOKS
from flatlang.language.outline import Outline
from flatlang.language.primitives import Changes, Reads


def refuse_script_effects(function: ir.Function, what: str, allowed: str = "") -> Iterator[Mistake]:
    for effect in SCRIPT_ONLY:
        if effect != allowed and (span := function.effects.get(effect)):
            hint = (
                "keep it in the world: `var total = 0` in its block"
                if effect == Changes.VARIABLE
                else "do it in the script"
            )
            notes = (
                [f"it is reached from {function.title} at {function.span}"] if span.line != function.span.line else []
            )
            yield Mistake(f"{what} cannot {effect}", span, hint, notes=notes)


def refuse_misuse(functions: list[ir.Function], outline: Outline, live: bool) -> Iterator[Mistake]:
    by_symbol = {function.symbol: function for function in functions}
    for effect in (Changes.FIELD, Changes.AGENTS):
        if span := by_symbol["on_cell"].effects.get(effect):
            yield Mistake("`on cell` may write only `here`", span, "do the rest in `on tick`, or in an agent's handler")
    yield from refuse_lost_writes(by_symbol["on_cell"])
    yield from refuse_edited_copies(functions) if any(field.is_list for field in outline.fields) else ()
    ticking: dict[str, Span] = {}
    for hook in TICK_HOOKS:
        ticking |= by_symbol[hook].effects
    for kind in outline.kinds.values():
        if kind.order == "random" and kind.is_active:
            ticking[Reads.RANDOM] = kind.span
    awaited = set()
    for piece in ir.walk_bodies(functions):
        match piece:
            case ir.Primitive(name="run", arguments=[_, ir.Reference(function=condition), *_]):
                verdicts = [verdict for verdict in VERDICTS if verdict in condition.effects]
                awaited.update(verdicts)
                yield from _refuse_verdicts(condition, verdicts, ticking)
            case ir.Primitive(name="restore_findings"):
                awaited.update(VERDICTS)
            case ir.Primitive(name="plan"):
                yield from _refuse_plan(piece, ticking)
    for verdict in () if live else VERDICTS.keys() - awaited:
        for span in {function.effects[verdict] for function in functions if verdict in function.effects}:
            word = VERDICTS[verdict]
            yield Mistake(f"no run looks for `{word}`, so it is never true", span, f"write `run N until {word}`")


def _refuse_plan(plan: ir.Primitive, ticking: dict[str, Span]) -> Iterator[Mistake]:
    who, _, _, _, estimate, within, _, _, is_quick, is_ticking, *_ = plan.arguments
    flags = {"`quickly`": is_quick, "`ticking`": is_ticking}
    words = [word for word, flag in flags.items() if isinstance(flag, ir.Constant) and flag.value]
    done = dict(ticking if "`ticking`" in words else {})
    done |= effects_of(each for each in plan.arguments if isinstance(each, ir.Reference))
    if span := done.get(Reads.RANDOM):
        hint = "let the others go by a fixed rule" if span == ticking.get(Reads.RANDOM) and "`ticking`" in words else ""
        hint = hint or "make what is uncertain a `hidden` field"
        yield Mistake("`plan` cannot foresee random numbers", plan.span, hint, notes=[f"they are drawn at {span}"])
    words += ["`estimating`"] * isinstance(estimate, ir.Reference) + ["several agents"] * who.type.is_container
    if (span := done.get(Reads.HIDDEN)) and words:
        hint = "plan for one agent, with `minimizing`, `avoiding` and `within` only"
        notes = [f"one is read at {span}"]
        yield Mistake(f"a plan with {words[0]} cannot go by `hidden` fields", plan.span, hint, notes=notes)
    elif span := effects_of([within]).get(Reads.HIDDEN):
        yield Mistake("`within` cannot go by a `hidden` field", span, "give a number that the planner may know")


def _refuse_verdicts(condition: ir.Function, verdicts: list[Reads], ticking: dict[str, Span]) -> Iterator[Mistake]:
    for effect, words in ((Reads.TICK, "read `tick`"), (Reads.RANDOM, "draw random numbers")):
        if verdicts and effect in ticking:
            title = f"`{VERDICTS[verdicts[0]]}` means nothing here, because a tick can {words}"
            notes = [f"it does so at {ticking[effect]}"]
            yield Mistake(title, condition.effects[verdicts[0]], "test what you are waiting for instead", notes=notes)
