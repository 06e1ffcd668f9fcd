"""Takes an expression or a statement of the syntax tree, and leaves its checked form, by a case for each class."""

from typing import assert_never

from flatlang.check import calls, expressions, folds, names, operators, plans, statements, verbs
from flatlang.check.functions import FUNCTIONS
from flatlang.check.mistakes import Mistake
from flatlang.check.scopes import Dispatch, Scope, Statements
from flatlang.check.statements import condition, do
from flatlang.language import ir
from flatlang.language.types import BOOL, NOTHING, REAL, TEXT, Type
from flatlang.syntax import tree

NOT_A_VALUE = "it cannot be stored or returned; to name one, write `def NAME(x): return ...`"


def expression(scope: Scope, node: tree.Expr, expected: Type | None) -> ir.Expression:
    span = node.span
    match node:
        case tree.Name() if node.value in scope.closures and not scope.local(node.value):
            raise Mistake(f"`{node.value}` is a function, which can only be called or passed on", span, NOT_A_VALUE)
        case tree.Name():
            return names.name(scope, node, expected)
        case tree.IntLiteral():
            return expressions.whole_number(node)
        case tree.RealLiteral() | tree.TextLiteral():
            return ir.Constant(span, REAL if isinstance(node, tree.RealLiteral) else TEXT, node.value)
        case tree.TrueExpr() | tree.FalseExpr():
            return ir.Constant(span, BOOL, isinstance(node, tree.TrueExpr))
        case tree.InterpolationExpr():
            return expressions.formatted(scope, "formatted", span, [scope.value(part) for part in node.parts])
        case tree.SelfExpr():
            return scope.own_agent(node, "self")
        case tree.GroupExpr():
            return scope.expression(node.inner, expected)
        case tree.TupleExpr():
            return expressions.tuple_literal(scope, node, expected)
        case tree.SetExpr():
            return expressions.set_literal(scope, node, expected)
        case tree.SetComprehensionExpr():
            return folds.set_comprehension(scope, span, node.generator)
        case tree.DictComprehensionExpr():
            return folds.dict_comprehension(scope, span, node.generator)
        case tree.ShortFunctionExpr():
            raise Mistake("a function can only be an argument", span, NOT_A_VALUE)
        case tree.RangeExpr():
            return expressions.range_literal(scope, node)
        case tree.ListExpr():
            return expressions.list_literal(scope, node, expected)
        case tree.DictExpr():
            return expressions.dict_literal(scope, node, expected)
        case (tree.GeneratorExpr() as generator) | tree.ComprehensionExpr(generator=generator):
            return folds.comprehension(scope, span, generator, expected)
        case tree.AttributeExpr():
            return names.attribute(scope, node)
        case tree.CallExpr():
            return calls.call(scope, node)
        case tree.IndexExpr():
            return expressions.item(*expressions.indexed(scope, node), span)
        case tree.TailExpr():
            return expressions.tail(scope, node)
        case tree.UnaryExpr():
            return operators.unary(scope, node)
        case tree.BinaryExpr():
            return operators.binary(scope, node, expected)
        case tree.ComparisonExpr():
            return operators.comparison(scope, node)
        case tree.NotExpr():
            return ir.Operation(span, BOOL, "not", [scope.typed(node.operand, BOOL)])
        case tree.ConjunctionExpr() | tree.DisjunctionExpr():
            operator = "and" if isinstance(node, tree.ConjunctionExpr) else "or"
            return ir.Operation(span, BOOL, operator, [scope.typed(operand, BOOL) for operand in node.operands])
        case tree.ConditionalExpr():
            return expressions.conditional(scope, node, expected)
        case tree.AgentsAtExpr():
            return names.agents_at(scope, node)
        case tree.MoveExpr():
            return verbs.move(scope, node)
        case tree.SpawnExpr():
            return verbs.spawn(scope, node)
        case tree.PlanExpr():
            return plans.plan(scope, node)
    assert_never(node)


def statement(scope: Scope, node: tree.Stmt) -> Statements:
    span = node.span
    match node:
        case tree.PassStmt() | tree.UseDecl() | tree.FunctionDecl() | tree.AgentDecl() | tree.RuleDecl():
            return []
        case tree.LetStmt() | tree.ParamDecl():
            return statements.let(scope, node)
        case tree.UnpackStmt():
            return statements.let_several(scope, node)
        case tree.AssignStmt():
            return statements.assign(scope, node)
        case tree.EvaluateStmt():
            return statements.evaluate(scope, node)
        case tree.IfStmt():
            return statements.if_statement(scope, node)
        case tree.MatchStmt():
            return statements.match_statement(scope, node)
        case tree.WhileStmt():
            return [ir.While(span, condition(scope, node.condition), scope.inner(loop="loop").block(node.body))]
        case tree.ForStmt():
            return statements.for_loop(scope, node)
        case tree.RepeatStmt():
            return statements.repeat(scope, node)
        case tree.BreakStmt() | tree.ContinueStmt():
            return statements.leave_loop(scope, node)
        case tree.ReturnStmt():
            return statements.return_statement(scope, node)
        case tree.PrintStmt():
            return statements.print_statement(scope, node)
        case tree.ShowStmt():
            return [do(span, "show")]
        case tree.ExpectStmt():
            return statements.expect(scope, node)
        case tree.ReportStmt():
            return statements.report(scope, node)
        case tree.TurnStmt():
            return verbs.turn(scope, node)
        case tree.FaceStmt():
            return [do(span, "face", scope.own_agent(node, "face"), verbs.direction(scope, node.direction, "face"))]
        case tree.JumpStmt():
            return [do(span, "jump", scope.own_agent(node, "jump"), scope.place(node.place))]
        case tree.RemoveStmt():
            removal = ir.Primitive(span, NOTHING, "remove", [scope.own_agent(node, "remove")])
            return [ir.Evaluate(span, scope.surviving(removal))]
        case tree.CancelStmt():
            return verbs.cancel(scope, node)
        case tree.AskStmt():
            return verbs.ask(scope, node)
        case tree.SendStmt():
            return verbs.send(scope, node)
        case tree.RunStmt():
            return verbs.run(scope, node)
        case tree.SupposeStmt():
            return [ir.Suppose(span, scope.block(node.body))]
        case tree.WorldDecl() | tree.ResetStmt():
            return verbs.make_world(scope, node)
    assert_never(node)


DISPATCH = Dispatch(expression, statement, FUNCTIONS)
