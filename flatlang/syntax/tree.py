"""The tree that the parser leaves: a class for each rule of the grammar, with the rule's parts as its fields.

A class is named after its rule, so `IfStmt` is `if` and `ElseArm` is `else_arm`. Its fields follow the rule's order.
A rule with no class, such as `block` or `arguments`, is a plain list, which is empty if it is left out.
"""
# ruff: noqa: E701, E702

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import ClassVar, dataclass_transform

from flatlang.base.diagnostics import Span

# The field for the part of a rule that repeats. It takes all that the other fields leave.
Repeated = list


@dataclass_transform(eq_default=False)
class _Record:
    """Real dataclasses would add a millisecond each to every start."""

    fields: ClassVar[dict[str, str]] = {}
    rule: ClassVar[str]

    def __init_subclass__(cls) -> None:
        cls.fields = cls.fields | cls.__annotations__
        cls.rule = "_".join(re.findall("(?!Decl|Stmt|Expr)[A-Z][a-z]+", cls.__name__)).lower()
        CLASSES[cls.rule] = cls

    def __init__(self, *values: object, **named: object) -> None:
        vars(self).update(zip(self.fields, values, strict=False), **named)


CLASSES: dict[str, type[_Record]] = {}


class Node(_Record):
    span: Span

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and other.span == self.span

    @property
    def text(self) -> str:
        return self.span.text

    def children(self) -> list[Node]:
        found: list[Node] = []
        for part in vars(self).values():
            if isinstance(part, Node):
                found.append(part)
            elif type(part) is list:
                found += [each for each in part if isinstance(each, Node)]
        return found

    def walk(self) -> Iterator[Node]:
        """The node and all that is inside it, in the order of the source."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += node.children()[::-1]


# fmt: off
# ---- Declarations

class UseDecl(Node): names: Repeated[Name]; bundle: TextLiteral | None
class ParamDecl(Node): name: Name; type: Annotation | None; value: Expr
class WorldDecl(Node): shape: WorldShape; options: list[Option]; follows: FollowsClause | None; members: list[Member]
class AgentDecl(Node): name: Name; clauses: Repeated[Glyphs | OrderClause | FollowsClause]; members: list[Member]
class RuleDecl(Node): name: Name; parameters: list[Parameter]; members: list[Member]
class FunctionDecl(Node): name: Name; parameters: list[Parameter]; result: Annotation | None; body: list[Stmt]

class SizedShape(Node): width: Expr; height: Expr
class MappedShape(Node): map: Expr
class UnboundedShape(Node): map: Expr | None
class Option(Node): name: Name; axis: Name | None
class OrderClause(Node): name: Name
class FollowsClause(Node): rules: Repeated[Followed]
class Followed(Node): name: Name; arguments: list[Expr]
class Parameter(Node): name: Name; type: Annotation | None

class FieldDecl(Node): name: Name; type: Annotation | None; value: Expr | None
class CellDecl(FieldDecl): pass
class VarDecl(FieldDecl): pass
class HiddenDecl(FieldDecl): pass
class OrderDecl(Node): kinds: Repeated[Name]
class OnEvent(Node): event: Name; body: list[Stmt]; phases: Repeated[Phase]
class Phase(Node): body: list[Stmt]
class OnGlyph(Node): keys: Repeated[Glyphs]; body: list[Stmt]
class OnCommand(Node): keys: Repeated[TextLiteral | InterpolationExpr]; body: list[Stmt]

class EnumType(Node): values: Repeated[EnumValue]
class EnumValue(Node): name: Name; looks: Repeated[Glyphs]

# ---- Statements

class IfStmt(Node): branches: list[Branch]; otherwise: list[Stmt]
class Branch(Node): condition: Expr; body: list[Stmt]
class MatchStmt(Node): subject: Expr; arms: Repeated[Arm | ElseArm]
class Arm(Node): patterns: list[Expr]; guard: Expr | None; body: list[Stmt]
class ElseArm(Node): body: list[Stmt]
class WhileStmt(Node): condition: Expr; body: list[Stmt]
class ForStmt(Node): names: Name | TupleExpr; source: Expr; body: list[Stmt]
class RepeatStmt(Node): times: Expr; body: list[Stmt]
class AskStmt(Node): who: Expr; body: list[Stmt]
class SupposeStmt(Node): body: list[Stmt]

class LetStmt(Node): name: Name; type: Annotation | None; value: Expr
class UnpackStmt(Node): names: TupleExpr; value: Expr
class AssignStmt(Node): target: Expr; operator: str; value: Expr
class EvaluateStmt(Node): value: Expr
class PassStmt(Node): pass
class BreakStmt(Node): pass
class ContinueStmt(Node): pass
class ReturnStmt(Node): value: Expr | None

class TurnStmt(Node): angle: Expr
class FaceStmt(Node): direction: Expr
class JumpStmt(Node): place: Expr
class RemoveStmt(Node): pass
class CancelStmt(Node): pass
class SendStmt(Node): commands: Expr; who: Expr; seen_at: Expr | None
class RunStmt(Node): ticks: Expr | None; until: Expr | None
class ResetStmt(Node): shape: WorldShape | None
class PrintStmt(Node): values: Repeated[Expr]
class ShowStmt(Node): pass
class ExpectStmt(Node): condition: Expr
class ReportStmt(Node): items: Repeated[ReportItem]
class ReportItem(Node): name: Name; value: Expr | None

# ---- Expressions

class PlanExpr(Node): who: Expr; until: Expr; clauses: Repeated[PlanClause]
class PlanClause(Node): word: str; value: Expr | None = None
class SpawnExpr(Node): name: Name; given: list[FieldValue]; place: Expr; facing: Expr | None
class FieldValue(Node): name: Name; value: Expr
class ShortFunctionExpr(Node): parameters: Expr; body: Expr
class ConditionalExpr(Node): then: Expr; condition: Expr; otherwise: Expr
class DisjunctionExpr(Node): operands: Repeated[Expr]
class ConjunctionExpr(Node): operands: Repeated[Expr]
class NotExpr(Node): operand: Expr
class MoveExpr(Node): direction: Expr | None
class ComparisonExpr(Node): operands: list[Expr]; operators: list[str]
class RangeExpr(Node): low: Expr; high: Expr
class AgentsAtExpr(Node): name: Name; place: Expr
class BinaryExpr(Node): left: Expr; operator: str; right: Expr
class UnaryExpr(Node): operator: str; operand: Expr
class AttributeExpr(Node): holder: Expr; name: Name
class CallExpr(Node): callee: Expr; arguments: list[Expr]
class IndexExpr(Node): collection: Expr; indexes: Repeated[Expr]
class TailExpr(Node): collection: Expr; first: Expr

class TrueExpr(Node): pass
class FalseExpr(Node): pass
class SelfExpr(Node): pass
class GroupExpr(Node): inner: Expr
class TupleExpr(Node): items: Repeated[Expr]
class ListExpr(Node): items: Repeated[Expr]
class ComprehensionExpr(Node): generator: GeneratorExpr
class DictExpr(Node): pairs: Repeated[Pair]
class SetExpr(Node): items: Repeated[Expr]
class SetComprehensionExpr(Node): generator: GeneratorExpr
class DictComprehensionExpr(Node): generator: PairGenerator
class PairGenerator(Node): item: Pair; clauses: Repeated[ForClause | IfClause]
class Pair(Node): key: Expr; value: Expr
class GeneratorExpr(Node): item: Expr; clauses: Repeated[ForClause | IfClause]
class ForClause(Node): names: Name | TupleExpr; source: Expr
class IfClause(Node): condition: Expr

# ---- Tokens

class Name(Node): value: str
class IntLiteral(Node): value: int
class RealLiteral(Node): value: float
class TextLiteral(Node): value: str
class InterpolationExpr(Node): parts: list[Expr]
class Glyphs(Node): value: str

Expr = (
    PlanExpr | SpawnExpr | ConditionalExpr | DisjunctionExpr | ConjunctionExpr | NotExpr | MoveExpr | ComparisonExpr
    | RangeExpr | AgentsAtExpr | BinaryExpr | UnaryExpr | AttributeExpr | CallExpr | IndexExpr | TailExpr
    | TrueExpr | FalseExpr | SelfExpr | GroupExpr | TupleExpr | ListExpr | ComprehensionExpr | DictExpr | GeneratorExpr
    | SetExpr | SetComprehensionExpr | DictComprehensionExpr | ShortFunctionExpr
    | Name | IntLiteral | RealLiteral | TextLiteral | InterpolationExpr
)
Stmt = (
    UseDecl | ParamDecl | WorldDecl | AgentDecl | RuleDecl | FunctionDecl
    | IfStmt | MatchStmt | WhileStmt | ForStmt | RepeatStmt | AskStmt | SupposeStmt
    | LetStmt | UnpackStmt | AssignStmt | EvaluateStmt | PassStmt | BreakStmt | ContinueStmt | ReturnStmt
    | TurnStmt | FaceStmt | JumpStmt | RemoveStmt | CancelStmt | SendStmt | RunStmt | ResetStmt
    | PrintStmt | ShowStmt | ExpectStmt | ReportStmt
)
# fmt: on
Annotation = Expr | EnumType
WorldShape = SizedShape | MappedShape | UnboundedShape
Handler = OnEvent | OnGlyph | OnCommand
Member = FieldDecl | OrderDecl | LetStmt | UnpackStmt | PassStmt | Handler | FunctionDecl
Binding = LetStmt | ParamDecl
Declaration = AgentDecl | RuleDecl | FunctionDecl | Binding
