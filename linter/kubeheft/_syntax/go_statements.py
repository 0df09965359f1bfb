"""Lowers Go statements and declarations."""

import re
from collections.abc import Iterable
from copy import deepcopy

from tree_sitter import Node as Syntax

from kubeheft._syntax.go_expressions import GoExpressions, parts
from kubeheft._syntax.go_locals import unique_name
from kubeheft._syntax.tree import (
    Arm,
    Assign,
    Branch,
    Call,
    Class,
    Composite,
    Constant,
    Evaluate,
    Expr,
    Function,
    Jump,
    Loop,
    Name,
    Operation,
    Parameter,
    Return,
    Statement,
    exit_by,
    is_operation,
    last_name,
    walk,
)

_NEVER_RETURN = {"panic", "Exit", "Exitf", "FlushAndExit", "Fatal", "Fatalf", "Fatalln"}
_SWITCHES = {"expression_switch_statement", "type_switch_statement", "select_statement"}


class Statements(GoExpressions):
    def __init__(self, data: bytes) -> None:
        super().__init__(data)
        self.breakable: list[tuple[str, bool]] = []  # label and whether it is a loop, outermost first

    def signature(self, node: Syntax) -> Function:
        field = node.child_by_field_name
        name, receivers = field("name"), self._parameters(field("receiver"))
        parameters, results = self._parameters(field("parameters")), self._parameters(field("result"))
        title = self.text(name) if name else ""
        return Function(node.start_byte, node.end_byte, title, None, parameters, results, next(iter(receivers), None))

    def function(self, node: Syntax) -> Function:
        function = self.signature(node)
        function.body = self.body(function, node)
        return function

    def body(self, function: Function, declaration: Syntax) -> list[Statement]:
        outer, self.breakable = self.breakable, []
        with self.locals.block():
            for parameter in filter(None, (function.receiver, *function.parameters, *function.results)):
                self.locals.declare(parameter.name.partition("#")[0], parameter.start)
            named = [result for result in function.results if result.name]
            zeroed: list[Statement] = [
                Assign(r.start, r.end, [Name(r.start, r.end, r.name)], None, r.type) for r in named
            ]
            body = zeroed + self._statements(declaration.child_by_field_name("body"))
        self.breakable = outer
        return body

    def statement(self, node: Syntax, label: str = "") -> list[Statement]:
        match kind := node.type:
            case "statement_list" | "var_declaration" | "const_declaration" | "var_spec_list" | "type_declaration":
                return self._statements(node)
            case "block":
                return self._block(node)
            case "comment":
                return []
            case "short_var_declaration" | "assignment_statement":
                return self._assignment(node)
            case "if_statement":
                return self._if(node)
        start, end = node.start_byte, node.end_byte
        match kind:
            case "expression_statement" | "go_statement" | "defer_statement":
                value = self.expression(node.named_children[-1])
                how = kind.removesuffix("_statement").removeprefix("expression")
                stops = [exit_by(value)] if isinstance(value, Call) and value.name in _NEVER_RETURN and not how else []
                return [Evaluate(start, end, value, how), *stops]
            case "return_statement":
                values = self.expressions(node.named_children[-1]) if node.named_child_count else []
                return [Return(start, end, Composite(start, end, values) if values[1:] else next(iter(values), None))]
            case "for_statement":
                return self._for(node, label)
            case "var_spec" | "const_spec":
                return self._variables(node)
            case "type_spec" | "type_alias":
                return [Assign(start, end, [self._declare(node.named_children[0])], self._type(node))]
            case "labeled_statement":
                name, *inner = parts(node)
                return self.statement(inner[0], self.text(name)) if inner else []
            case "break_statement" | "continue_statement" | "goto_statement":
                return self._jump(node)
            case "inc_statement" | "dec_statement":
                operands = [*self.expressions(node), Constant(end, end, 1)]
                step = Operation(start, end, "+" if kind == "inc_statement" else "-", operands)
                return [Assign(start, end, self.expressions(node), step)]
            case "send_statement":
                return [Evaluate(start, end, Operation(start, end, "send", self.expressions(node)))]
        return self._switch(node, label) if kind in _SWITCHES else []

    def _block(self, node: Syntax | None) -> list[Statement]:
        with self.locals.block():
            return self._statements(node)

    def _statements(self, node: Syntax | None) -> list[Statement]:
        return self._in_a_row(node.named_children, node.end_byte) if node else []

    def _in_a_row(self, statements: Iterable[Syntax], end: int) -> list[Statement]:
        lowered: list[Statement] = []
        children = iter(statements)
        for child in children:
            if child.type == "labeled_statement" and (label := self._jumped_back_to(child, end)):
                return [*lowered, self._goto_loop(label, [child, *children])]
            if self._leaves_its_case(child):
                return [*lowered, *self._if_or_else(child, children, end)]
            lowered += self.statement(child)
        return lowered

    def _jumped_back_to(self, labelled: Syntax, end: int) -> str | None:
        label = self.text(labelled.named_children[0])
        is_target = re.compile(rb"\bgoto %b\b" % label.encode()).search(self.data, labelled.start_byte, end)
        return label if is_target else None

    def _leaves_its_case(self, statement: Syntax) -> bool:
        """Whether it is an `if` with no `else`, which ends in a `break` out of a switch or a select."""
        is_in_a_case = statement.type == "if_statement" and self.breakable and not self.breakable[-1][1]
        block = statement.child_by_field_name("consequence") if is_in_a_case else None
        return bool(block and not statement.child_by_field_name("alternative") and _ends_with(block, "break_statement"))

    def _if_or_else(self, statement: Syntax, rest: Iterable[Syntax], end: int) -> list[Statement]:
        """Only loops have jumps, so what follows becomes the `else`."""
        *before, branch = self._if(statement)
        assert isinstance(branch, Branch)
        branch.arms.append(Arm(branch.end, end, None, self._in_a_row(rest, end)))
        branch.end = end
        return [*before, branch]

    def _goto_loop(self, label: str, block: list[Syntax]) -> Loop:
        """A label that a later `goto` returns to starts a loop, which ends with its block."""
        end = block[-1].end_byte
        self.breakable.append((f"goto {label}", True))
        body = [statement for child in block for statement in self.statement(child)]
        self.breakable.pop()
        return Loop(block[0].start_byte, end, [*body, Jump(end, end, "break")])

    def _declare(self, node: Syntax) -> Name:
        start, end = node.start_byte, node.end_byte
        return Name(start, end, self.locals.declare(self.data[start:end].decode(), start))

    def _parameters(self, listed: Syntax | None) -> list[Parameter]:
        if not listed:
            return []
        if listed.type != "parameter_list":
            return [Parameter(*listed.byte_range, "", self.expression(listed))]
        found = []
        for entry in listed.named_children:
            if (form := entry.type) == "comment":
                continue
            *names, written = entry.named_children
            type_, copied = self.expression(written), written.type in ("qualified_type", "type_identifier")
            kind = "*" if form == "variadic_parameter_declaration" else ""
            type_ = Operation(type_.start, type_.end, "[]", [type_]) if kind else type_
            spans = [(*n.byte_range, unique_name(self.text(n), n.start_byte)) for n in names if not n.is_extra]
            found += [Parameter(*named, type_, None, kind, copied) for named in spans or [(*entry.byte_range, "")]]
        return found

    def _assignment(self, node: Syntax) -> list[Statement]:
        left, *between, right = node.children
        values = self.expressions(right)
        operator = (between[0] if len(between) == 1 else next(child for child in between if not child.is_extra)).type
        if operator not in ("=", ":="):
            values = [Operation(*node.byte_range, operator[:-1], self.expressions(left) + values)]
        return self._pair(node, self._targets(left, declares=operator == ":="), values)

    def _targets(self, left: Syntax | None, declares: bool) -> list[Expr]:
        return list(map(self._declare, parts(left))) if declares else self.expressions(left)

    def _clause_targets(self, clause: Syntax) -> list[Expr]:
        """The targets that a `range` clause or a receive assigns to."""
        return self._targets(clause.child_by_field_name("left"), any(child.type == ":=" for child in clause.children))

    def _pair(
        self, node: Syntax, targets: list[Expr], values: list[Expr], type_: Expr | None = None
    ) -> list[Statement]:
        span = node.byte_range
        if len(values) == 1 and isinstance(values[0], Call):
            return [Assign(*span, targets, values[0], type_)]
        if values or node.type == "const_spec":  # the `ok` of a lookup, or a constant that repeats an iota
            values = values + [Operation(*span, "other", []) for _ in targets[len(values) :]]
        return [
            Assign(*span, [target], values[i] if values else None, type_, node.type == "const_spec")
            for i, target in enumerate(targets)
        ]

    def _variables(self, node: Syntax) -> list[Statement]:
        values, type_ = self.expressions(node.child_by_field_name("value")), self.field(node, "type")
        names: list[Expr] = [self._declare(name) for name in node.children_by_field_name("name") if name.is_named]
        return self._pair(node, names, values, type_)

    def _type(self, spec: Syntax) -> Class:
        span, node = spec.byte_range, parts(spec)[-1]
        members: list[Statement] = []
        declared = Class(*span, Function(*span, self.text(parts(spec)[0]), members))
        if node.type == "struct_type":
            for field in parts(parts(node)[0]):
                at, type_ = field.byte_range, self.field(field, "type")
                names = [self.text(name) for name in field.children_by_field_name("name")]
                if not names and type_:
                    declared.bases.append(type_)
                for name in names or [last_name(type_)]:
                    # A tag means that a decoder may fill the field.
                    decoded = Operation(*at, "other", [tag]) if (tag := self.field(field, "tag")) else None
                    members.append(Assign(*at, [Name(*at, name)], decoded, type_))
        elif node.type == "interface_type":
            declared.kind = "interface"
            for element in parts(node):
                if element.type == "method_elem":
                    method = self.signature(element)
                    method.body = []
                    members.append(Assign(method.start, method.end, [Name(*element.byte_range, method.name)], method))
                else:
                    declared.bases.append(self.expression(element))
        else:
            declared.kind = "alias" if spec.type == "type_alias" else "named"
            declared.bases.append(self.expression(node))
        return declared

    def _initializer(self, node: Syntax, field: str = "initializer") -> list[Statement]:
        child = node.child_by_field_name(field)
        return self.statement(child) if child else []

    def _if(self, node: Syntax) -> list[Statement]:
        with self.locals.block():
            before = self._initializer(node)
            branch = Branch(*node.byte_range, [])
            while True:
                test = self.field(node, "condition")
                branch.arms.append(Arm(*node.byte_range, test, self._block(node.child_by_field_name("consequence"))))
                other = node.child_by_field_name("alternative")
                if not other or other.type != "if_statement" or other.child_by_field_name("initializer"):
                    break
                node = other
            if other:
                branch.arms.append(Arm(*other.byte_range, None, self.statement(other)))
        return [*before, branch]

    def _for(self, node: Syntax, label: str) -> list[Statement]:
        *header, body = parts(node)
        loop = Loop(*node.byte_range, [])
        before: list[Statement] = []
        after: list[Statement] = []
        with self.locals.block():
            if header and header[0].type == "range_clause":
                loop.over = self.field(header[0], "right")
                targets = self._clause_targets(header[0])
                loop.key, loop.targets = next(iter(targets), None), targets[1:]
            elif header and header[0].type == "for_clause":
                before, loop.test = self._initializer(header[0]), self.field(header[0], "condition")
                after = self._initializer(header[0], "update")
                loop.counted = bool(after) and any(is_operation(each, "<", "<=", ">", ">=") for each in walk(loop.test))
            elif header:
                loop.test = self.expression(header[0])
            self.breakable.append((label, True))
            # A pause there comes between any two rounds, so it stands where no `continue` skips it.
            is_pause = all(type(each) is Evaluate for each in after)
            loop.body = after + self.statement(body) if is_pause else self.statement(body) + after
            self.breakable.pop()
        return [*before, loop]

    def _switch(self, node: Syntax, label: str) -> list[Statement]:
        span = node.byte_range
        branch = Branch(*span, [], select=node.type == "select_statement")
        with self.locals.block():
            before = self._initializer(node)
            subject = None
            if value := self.field(node, "value"):
                subject = f"#{span[0]}"
                before.append(Assign(value.start, value.end, [Name(value.start, value.start, subject)], value))
            self.breakable.append((label, False))
            falling: list[Expr] = []
            for case in (each for each in parts(node) if each.type.endswith("_case")):
                with self.locals.block():
                    arm = self._case(case, subject, parts(node.child_by_field_name("alias")))
                if falling and arm.test:
                    arm.test = Operation(arm.start, arm.test.end, "or", [*falling, arm.test])
                # A case that falls through runs by itself, and then the next is taken for it too.
                falling = [deepcopy(arm.test)] if arm.test and _ends_with(case, "fallthrough_statement") else []
                before += [Branch(arm.start, arm.end, [arm])] if falling else []
                branch.arms += [] if falling else [arm]
            self.breakable.pop()
        branch.arms.sort(key=lambda arm: arm.test is None)
        return [*before, branch]

    def _case(self, case: Syntax, subject: str | None, aliases: list[Syntax]) -> Arm:
        start, end = case.byte_range
        arm = Arm(start, end, None if case.type == "default_case" else Operation(start, start, "other", []), [])
        if tests := self.expressions(case.child_by_field_name("value")):
            if subject:
                tests = [Operation(t.start, t.end, "==", [Name(t.start, t.start, subject), t]) for t in tests]
            arm.test = tests[0] if len(tests) == 1 else Operation(start, tests[-1].end, "or", tests)
        elif (exchange := case.child_by_field_name("communication")) and exchange.type == "receive_statement":
            arm.test = self.field(exchange, "right")
            arm.body += self._pair(exchange, self._clause_targets(exchange), [Operation(start, start, "other", [])])
        elif exchange:
            arm.body += self.statement(exchange)
        elif subject and case.type == "type_case":
            arm.test = Operation(start, start, "is of type", [Name(start, start, subject)])
        if aliases and subject:
            type_ = self.field(case, "type")
            alias = self.locals.declare(self.text(aliases[0]), start)
            arm.body.append(Assign(start, start, [Name(start, start, alias)], Name(start, start, subject), type_))
        arm.body += [s for child in parts(case) if child.type == "statement_list" for s in self._statements(child)]
        return arm

    def _jump(self, node: Syntax) -> list[Statement]:
        kind = node.type.removesuffix("_statement")
        label = "".join(self.text(child) for child in parts(node))
        kind, label = ("continue", f"goto {label}") if kind == "goto" else (kind, label)
        levels = 0
        for name, is_loop in reversed(self.breakable):
            levels += is_loop
            if name == label if label else not name.startswith("goto ") and (is_loop or kind == "break"):
                return [Jump(*node.byte_range, kind, levels)] if is_loop else []
        return []


def _ends_with(block: Syntax, kind: str) -> bool:
    """Whether the last statement of a block or a case is of this kind, and names no label."""
    statements = [each for inner in parts(block) if inner.type == "statement_list" for each in parts(inner)]
    return bool(statements) and statements[-1].type == kind and not parts(statements[-1])
