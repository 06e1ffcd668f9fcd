"""`plan` and its clauses. Each clause becomes a function that the planner can call."""

from flatlang.check import events, folds
from flatlang.check.mistakes import Mistake
from flatlang.check.names import no_field, sees
from flatlang.check.operators import arithmetic
from flatlang.check.owners import typed_field
from flatlang.check.scopes import Scope
from flatlang.check.state import Owner
from flatlang.check.types import fit
from flatlang.check.verbs import agents, for_engine
from flatlang.language import ir
from flatlang.language.outline import Field
from flatlang.language.types import BOOL, INT, NOTHING, REAL, TEXT, Type, plan_of, tuple_of
from flatlang.syntax import tree

BOUNDING_SIGNS = ("==", ">=", ">", "<=", "<")
MIRRORED = str.maketrans("<>", "><")


def plan(scope: Scope, node: tree.PlanExpr) -> ir.Expression:
    who, agent = agents(scope, node.who)
    type, span = agent.type, node.span
    owner, is_single = scope.checker.owners[type.kind], who.type == type
    if not owner.kind.commands:
        raise Mistake(f"`{owner.kind.name}` has no commands to plan with", node.who.span, 'give it one: `on "F": move`')
    clauses = _by_word(node.clauses)
    inner, handing = scope.inner(agent=agent if is_single else None), list[ir.Expression]()

    def function_of(value: ir.Expression | None) -> ir.Expression:
        if value is None:
            return ir.Constant(span, NOTHING, None)
        reference, handed = for_engine(scope, value, agent if is_single else None)
        reference.function.parameters = [agent]
        handing.extend(handed)
        return reference

    def clause(word: str, wanted: Type) -> ir.Expression | None:
        written = clauses[word].value if word in clauses else None
        if written is None:
            return None
        value = inner.value(written, wanted)
        return value if word == "within" and value.type == INT else fit(value, wanted)

    values = [
        inner.typed(node.until, BOOL),
        clause("avoiding", BOOL),
        clause("estimating", REAL),
        clause("within", REAL),
    ]
    is_guessing = "quickly" in clauses and "estimating" not in clauses
    values.append(fit(_failing(inner, node.until), REAL) if is_guessing else None)
    name = clauses["minimizing"].value if "minimizing" in clauses else None
    field = _cost(scope, owner, name, is_single) if isinstance(name, tree.Name) else None
    arguments = [
        who,
        ir.Reference(span, NOTHING, events.obey(scope.checker, owner)),
        *map(function_of, values),
        ir.Constant(span, TEXT, field.key if field else ""),
        *(ir.Constant(span, BOOL, word in clauses) for word in ("quickly", "ticking")),
    ]
    result = plan_of(TEXT if is_single else tuple_of([type, TEXT]), field.type if field else INT)
    return ir.Primitive(span, result, "plan", arguments + handing)


def _by_word(clauses: list[tree.PlanClause]) -> dict[str, tree.PlanClause]:
    found: dict[str, tree.PlanClause] = {}
    for clause in clauses:
        word = clause.word
        if found.setdefault(word, clause) is not clause:
            hint = "join the two with `or`" if word == "avoiding" else "drop one"
            raise Mistake(f"this plan has `{word}` twice", clause.span, hint)
    return found


def _cost(scope: Scope, owner: Owner, name: tree.Name, is_single: bool) -> Field:
    world = scope.checker.world
    holder = owner if is_single and name.value in owner.kind.fields else world
    if not (sees(scope, holder, name.value) and name.value in holder.kind.fields):
        if is_single:
            raise no_field(f"`{owner.kind.name}`", name, [*owner.kind.fields], [])
        hint = f"several agents share one cost: declare `var {name.value} = 0` in the world's block"
        raise no_field("the world", name, [*world.kind.fields], [], hint)
    field = typed_field(scope.checker, holder.kind.fields[name.value])
    if field.hidden or field.type not in (INT, REAL):
        raise Mistake("`minimizing` takes a `var` that holds a number", name.span, "declare one such as `var cost = 0`")
    return field


def _failing(scope: Scope, node: tree.Expr) -> ir.Expression:
    """How many parts of a condition fail."""
    span, zero = node.span, ir.Constant(node.span, INT, 0)
    match node:
        case tree.GroupExpr():
            return _failing(scope, node.inner)
        case tree.ConjunctionExpr():
            total: ir.Expression = zero
            for part in node.operands:
                total = arithmetic(scope, "+", total, _failing(scope, part), span)
            return total
        case tree.CallExpr(arguments=[tree.GeneratorExpr() as generator]) if _is_built_in(scope, node, "all"):
            loops = folds.LoopNest(scope, span, generator)
            if loops.item.type == BOOL:
                return loops.total(
                    zero, lambda total: arithmetic(scope, "+", total, _failing(loops.scope, generator.item), span)
                )
        case tree.CallExpr(arguments=[items]) if _is_built_in(scope, node, "all"):
            loops = folds.LoopNest(scope, span, scope.value(items))
            return loops.total(zero, lambda total: arithmetic(scope, "+", total, _unless(loops.item), span))
        case tree.ComparisonExpr(operands=[left, right], operators=[sign]) if sign in BOUNDING_SIGNS:
            if _is_built_in(scope, right, "count"):
                left, sign, right = right, sign.translate(MIRRORED), left
            if _is_built_in(scope, left, "count") and (number := scope.value(right)).type == INT:
                return _shortfall(scope, scope.value(left), sign, number)
    return _unless(scope.typed(node, BOOL))


def _unless(test: ir.Expression) -> ir.Expression:
    return ir.Primitive(test.span, INT, "int", [ir.Operation(test.span, BOOL, "not", [test])])


def _shortfall(scope: Scope, count: ir.Expression, sign: str, number: ir.Expression) -> ir.Expression:
    span = count.span
    excess = arithmetic(scope, "-", *((number, count) if sign[0] == ">" else (count, number)), span)
    if sign == "==":
        return ir.Primitive(span, INT, "absolute", [excess])
    excess = arithmetic(scope, "+", excess, ir.Constant(span, INT, int(len(sign) == 1)), span)
    return ir.Primitive(span, INT, "max", [excess, ir.Constant(span, INT, 0)])


def _is_built_in(scope: Scope, node: tree.Expr, word: str) -> bool:
    if not (isinstance(node, tree.CallExpr) and node.callee.text == word):
        return False
    is_method = any(owner and word in owner.methods for owner in (scope.owner, scope.checker.world))
    return not is_method and not any(isinstance(found, tree.FunctionDecl) for _, found in scope.module.find(word))
