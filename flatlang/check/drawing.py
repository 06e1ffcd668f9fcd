"""Refuses what `on draw` may not do, painting anywhere else, and colours, labels and shapes that cannot be."""

from collections.abc import Iterator

from flatlang.analysis.effects import LOOKING, SCRIPT_ONLY
from flatlang.base.colors import rgb
from flatlang.base.subset import Fault
from flatlang.builtins.drawing import NOT_A_LABEL, NOT_A_SHAPE, SHAPES
from flatlang.check.mistakes import Mistake
from flatlang.language import ir
from flatlang.language.primitives import Changes, Reads

DRAWING = (Changes.LOOK, Changes.OUTLINE)
ONLY_LOOKS = "it runs only when something is drawn, so it may only look; do this in another handler"


def refuse_misdrawing(functions: list[ir.Function], roots: list[ir.Function]) -> Iterator[Mistake]:
    """The `roots` are the script, its handlers, and whatever else runs without a call."""
    for root in roots:
        if root.event != "draw":
            for span in [root.effects[effect] for effect in DRAWING if effect in root.effects][:1]:
                notes = [f"it is reached from {root.title or 'the script'}"] if root.title else []
                hint = "move it to an `on draw:` in the block of the world or of an agent"
                yield Mistake(f"only `on draw` can `{span.text.partition('(')[0]}`", span, hint, notes=notes)
            continue
        if not root.agent and Changes.OUTLINE in root.effects:
            yield Mistake("only an agent has a shape", root.effects[Changes.OUTLINE], "`paint` or `label` a cell")
        # What no handler may do is refused already.
        for effect in [each for each in root.effects if each not in {*LOOKING, *SCRIPT_ONLY, *DRAWING}][:1]:
            words = "draw random numbers" if effect == Reads.RANDOM else effect
            yield Mistake(f"`on draw` cannot {words}", root.effects[effect], ONLY_LOOKS)
    for piece in ir.walk_bodies(function for function in functions if not function.effects.keys().isdisjoint(DRAWING)):
        if isinstance(piece, ir.Primitive) and piece.name in ("paint_color", "paint_share", "set_label", "set_shape"):
            for text in _texts(piece.arguments[0]):
                try:
                    _try_out(piece.name, str(text.value))
                except Fault as fault:
                    title, _, hint = fault.template.partition("\n")
                    yield Mistake(title.replace("{!r}", text.span.text), text.span, hint.format(*fault.values[1:]))


def _texts(value: ir.Expression) -> Iterator[ir.Constant]:
    """Those that it may come to, as far as they are written out."""
    match value:
        case ir.Constant():
            yield value
        case ir.Operation(operator="if", operands=[_, *arms]):
            for arm in arms:
                yield from _texts(arm)


def _try_out(primitive: str, text: str) -> None:
    if primitive.startswith("paint"):
        rgb(text)
    elif primitive == "set_label" and len(text) != 1:
        raise Fault(NOT_A_LABEL, text)
    elif primitive == "set_shape" and text not in SHAPES:
        raise Fault(NOT_A_SHAPE, text)
