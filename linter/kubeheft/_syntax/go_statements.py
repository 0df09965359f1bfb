"""Lowers Go statements, giving each local variable a name of its own so that shadowing needs no further thought."""

from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node as Syntax

from kubeheft._syntax.go_expressions import Expressions, parts
from kubeheft._syntax.tree import (
    Arm,
    Assign,
    Branch,
    Call,
    Class,
    Composite,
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
    last_name,
)

_NEVER_RETURN = {"panic", "Exit", "Exitf", "Fatal", "Fatalf", "Fatalln"}
_SWITCHES = {"expression_switch_statement", "type_switch_statement", "select_statement"}


class Statements(Expressions):
    def __init__(self, data: bytes, offset: int) -> None:
        super().__init__(data, offset)
        self.breakable: list[tuple[str, bool]] = []  # label and whether it is a loop, outermost first

    def signature(self, node: Syntax) -> Function:
        with self._block():
            return self._declare_function(node)

    def function(self, node: Syntax) -> Function:
        outer, self.breakable = self.breakable, []
        with self._block():
            function = self._declare_function(node)
            named = [result for result in function.results if result.name]
            zeroed: list[Statement] = [
                Assign(r.start, r.end, [Name(r.start, r.end, r.name)], None, r.type) for r in named
            ]
            function.body = zeroed + self._statements(node.child_by_field_name("body"))
        self.breakable = outer
        return function

    def statement(self, node: Syntax, label: str = "") -> list[Statement]:
        kind, span = node.type, self.span(node)
        match kind:
            case "expression_statement" | "go_statement" | "defer_statement":
                value = self.expression(parts(node)[0])
                stops = isinstance(value, Call) and value.name in _NEVER_RETURN and kind == "expression_statement"
                return [Evaluate(*span, value), Jump(span[1], span[1], "raise")] if stops else [Evaluate(*span, value)]
            case "short_var_declaration" | "assignment_statement":
                return self._assignment(node)
            case "if_statement":
                return self._if(node)
            case "return_statement":
                values = [value for child in parts(node) for value in self.expressions(child)]
                return [Return(*span, Composite(*span, values) if len(values) > 1 else next(iter(values), None))]
            case "for_statement":
                return self._for(node, label)
            case "var_declaration" | "const_declaration" | "var_spec_list" | "type_declaration" | "statement_list":
                return self._statements(node)
            case "var_spec" | "const_spec":
                return self._variables(node)
            case "type_spec" | "type_alias":
                return [Assign(*span, [self._declare(parts(node)[0])], self._type(node))]
            case "block":
                with self._block():
                    return self._statements(node)
            case "labeled_statement":
                name, *inner = parts(node)
                return self.statement(inner[0], self.text(name)) if inner else []
            case "break_statement" | "continue_statement":
                return self._jump(node)
            case "inc_statement" | "dec_statement":
                return [Assign(*span, self.expressions(node), Operation(*span, "other", []))]
            case "send_statement":
                return [Evaluate(*span, Operation(*span, "other", self.expressions(node)))]
        return self._switch(node, label) if kind in _SWITCHES else []

    @contextmanager
    def _block(self) -> Iterator[None]:
        self.descend()
        self.variables.maps.insert(0, {})
        yield
        del self.variables.maps[0]
        self.depth -= 1

    def _statements(self, node: Syntax | None) -> list[Statement]:
        return [lowered for child in parts(node) for lowered in self.statement(child)]

    def _declare(self, node: Syntax) -> Name:
        name, (start, end) = self.text(node), self.span(node)
        at_top = len(self.variables.maps) == 1
        return Name(start, end, name if at_top else self.variables.maps[0].setdefault(name, f"{name}#{start}"))

    def _declare_function(self, node: Syntax) -> Function:
        name, result = node.child_by_field_name("name"), node.child_by_field_name("result")
        function = Function(*self.span(node), self.text(name) if name else "", None)
        lists = [node.child_by_field_name(field) for field in ("receiver", "parameters", "result")]
        # A parameter may shadow the package that the next one's type comes from, so types go first.
        typed = [[(entry, self.field(entry, "type")) for entry in parts(entries)] for entries in lists]
        bare = [Parameter(*self.span(result), "", self.expression(result))] if result else []
        receivers, function.parameters = self._parameters(typed[0]), self._parameters(typed[1])
        function.results = self._parameters(typed[2]) if result and result.type == "parameter_list" else bare
        function.receiver = next(iter(receivers), None)
        return function

    def _parameters(self, typed: list[tuple[Syntax, Expr | None]]) -> list[Parameter]:
        parameters = []
        for entry, type_ in typed:
            kind = "*" if entry.type == "variadic_parameter_declaration" else ""
            declared = Operation(type_.start, type_.end, "[]", [type_]) if kind and type_ else type_
            names = [self._declare(name) for name in entry.children_by_field_name("name")]
            copied = parts(entry)[-1].type in ("qualified_type", "type_identifier") if type_ else False
            for name in names or [Name(*self.span(entry), "")]:
                parameters.append(Parameter(name.start, name.end, name.id, declared, None, kind, copied))
        return parameters

    def _assignment(self, node: Syntax) -> list[Statement]:
        values = self.expressions(node.child_by_field_name("right"))
        operator = node.child_by_field_name("operator")
        if operator and operator.type != "=":
            before = self.expressions(node.child_by_field_name("left"))
            values = [Operation(*self.span(node), operator.type[:-1], before + values)]
        return self._pair(node, self._targets(node), values)

    def _targets(self, node: Syntax) -> list[Expr]:
        left = node.child_by_field_name("left")
        if node.type == "short_var_declaration" or any(child.type == ":=" for child in node.children):
            return [self._declare(name) for name in parts(left)]
        return self.expressions(left)

    def _pair(
        self, node: Syntax, targets: list[Expr], values: list[Expr], type_: Expr | None = None
    ) -> list[Statement]:
        span = self.span(node)
        if len(values) == 1 and isinstance(values[0], Call):
            return [Assign(*span, targets, values[0], type_)]
        if values or node.type == "const_spec":  # the `ok` of a lookup, or a constant that repeats an iota
            values = values + [Operation(*span, "other", []) for _ in targets[len(values) :]]
        return [Assign(*span, [target], values[i] if values else None, type_) for i, target in enumerate(targets)]

    def _variables(self, node: Syntax) -> list[Statement]:
        values, type_ = self.expressions(node.child_by_field_name("value")), self.field(node, "type")
        names: list[Expr] = [self._declare(name) for name in node.children_by_field_name("name") if name.is_named]
        return self._pair(node, names, values, type_)

    def _type(self, spec: Syntax) -> Class:
        span, node = self.span(spec), parts(spec)[-1]
        members: list[Statement] = []
        declared = Class(*span, Function(*span, self.text(parts(spec)[0]), members))
        if node.type == "struct_type":
            for field in parts(parts(node)[0]):
                at, type_ = self.span(field), self.field(field, "type")
                names = [self.text(name) for name in field.children_by_field_name("name")]
                if not names and type_:
                    declared.bases.append(type_)
                for name in names or [last_name(type_)]:
                    # A tag means that a decoder may fill the field.
                    decoded = Operation(*at, "other", []) if field.child_by_field_name("tag") else None
                    members.append(Assign(*at, [Name(*at, name)], decoded, type_))
        elif node.type == "interface_type":
            declared.kind = "interface"
            for element in parts(node):
                if element.type == "method_elem":
                    method = self.signature(element)
                    method.body = []
                    members.append(Assign(method.start, method.end, [Name(*self.span(element), method.name)], method))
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
        with self._block():
            before = self._initializer(node)
            branch = Branch(*self.span(node), [])
            while True:
                test = self.field(node, "condition")
                branch.arms.append(Arm(*self.span(node), test, self._initializer(node, "consequence")))
                other = node.child_by_field_name("alternative")
                if not other or other.type != "if_statement" or other.child_by_field_name("initializer"):
                    break
                node = other
            if other:
                branch.arms.append(Arm(*self.span(other), None, self.statement(other)))
        return [*before, branch]

    def _for(self, node: Syntax, label: str) -> list[Statement]:
        *header, body = parts(node)
        loop = Loop(*self.span(node), [])
        before: list[Statement] = []
        after: list[Statement] = []
        with self._block():
            if header and header[0].type == "range_clause":
                loop.over = self.field(header[0], "right")
                targets = self._targets(header[0])
                loop.key, loop.targets = next(iter(targets), None), targets[1:]
            elif header and header[0].type == "for_clause":
                before, loop.test = self._initializer(header[0]), self.field(header[0], "condition")
                after = self._initializer(header[0], "update")
                loop.counted = bool(after and loop.test)
            elif header:
                loop.test = self.expression(header[0])
            self.breakable.append((label, True))
            loop.body = self.statement(body) + after
            self.breakable.pop()
        return [*before, loop]

    def _switch(self, node: Syntax, label: str) -> list[Statement]:
        span = self.span(node)
        branch = Branch(*span, [], select=node.type == "select_statement")
        with self._block():
            before = self._initializer(node)
            subject = None
            if value := self.field(node, "value"):
                subject = f"#{span[0]}"
                before.append(Assign(value.start, value.end, [Name(value.start, value.start, subject)], value))
            self.breakable.append((label, False))
            for case in parts(node):
                if case.type.endswith("_case"):
                    with self._block():
                        branch.arms.append(self._case(case, subject, parts(node.child_by_field_name("alias"))))
            self.breakable.pop()
        branch.arms.sort(key=lambda arm: arm.test is None)
        return [*before, branch]

    def _case(self, case: Syntax, subject: str | None, aliases: list[Syntax]) -> Arm:
        start, end = self.span(case)
        arm = Arm(start, end, None if case.type == "default_case" else Operation(start, start, "other", []), [])
        if tests := self.expressions(case.child_by_field_name("value")):
            if subject:
                tests = [Operation(t.start, t.end, "==", [Name(t.start, t.start, subject), t]) for t in tests]
            arm.test = tests[0] if len(tests) == 1 else Operation(start, tests[-1].end, "or", tests)
        elif (receive := case.child_by_field_name("communication")) and receive.type == "receive_statement":
            arm.test = self.field(receive, "right")
            arm.body += self._pair(receive, self._targets(receive), [Operation(start, start, "other", [])])
        if aliases and subject:
            type_ = self.field(case, "type")
            alias = self.variables.maps[0][self.text(aliases[0])] = f"{self.text(aliases[0])}#{start}"
            arm.body.append(Assign(start, start, [Name(start, start, alias)], Name(start, start, subject), type_))
        arm.body += [s for child in parts(case) if child.type == "statement_list" for s in self._statements(child)]
        return arm

    def _jump(self, node: Syntax) -> list[Statement]:
        kind = node.type.removesuffix("_statement")
        label = "".join(self.text(child) for child in parts(node))
        levels = 0
        for name, is_loop in reversed(self.breakable):
            levels += is_loop
            if name == label if label else is_loop or kind == "break":
                return [Jump(*self.span(node), kind, levels)] if is_loop else []
        return []
