"""Writes a program out in one language, by filling in that language's templates."""

import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from string import Template

from lab.oracle.languages import GETS, LANGUAGES, LISTS, Go, Python
from lab.oracle.model import ENDLESS, HANDLE_ERRORS, REQUESTS, Program, Setting, Step, duration, walk
from lab.oracle.project import MANIFEST, Project, manifest

NAMESPACES = ("shop", "bank", "mail", "web", "jobs", "logs", "edge", "test")
MARK = "\0"  # ends the line of a request, with its name, until lines have their numbers


def render(program: Program, language: str) -> Project:
    return _Writer(LANGUAGES[language], program).project()


def fill(template: str, **values: str | Sequence[str]) -> list[str]:
    """A placeholder that is given lines stands on a line of its own, and they take its indentation."""
    lines = []
    for line in template.split("\n"):
        block = values.get(line.strip()[1:]) if line.strip().startswith("$") else None
        if block is None or isinstance(block, str):
            lines.append(Template(line).substitute(values))
        else:
            lines += [line[: line.index("$")] + each if each else "" for each in block]
    return lines


@dataclass
class _Class:
    name: str
    fields: list[str] = field(default_factory=list)
    initial: list[str] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)


@dataclass
class _Scope:
    features: frozenset[str] = frozenset()
    in_main: bool = True
    owner: _Class | None = None
    assigned: list[str] = field(default_factory=list)  # the globals that this function writes
    before_loop: list[str] | None = None  # takes locals that outlive a round, if the endless loop is in this function
    can_continue: bool = False
    namespace: str = '"shop"'


def _passed(steps: Iterable[Step]) -> list[Setting]:
    """The settings that whoever runs these steps must be handed."""
    live = [step for step in steps if step.kind != "unused"]
    return [each for step in live for each in [*(s for s in step.settings if s.passed), *_passed(step.body)]]


class _Writer:
    def __init__(self, language: Python | Go, program: Program) -> None:
        self.language, self.program = language, program
        self.layout, self.skeleton = self.spell("main", program.seed)
        self.client = language.name("client_api")
        self.globals: list[str] = []
        self.definitions: list[str] = []
        self.flags: list[tuple[bool, list[str]]] = []
        self.locals: list[str] = []
        self.arguments: list[str] = []
        self.environment: dict[str, str] = {}
        self.features: dict[str, frozenset[str]] = {}

    def project(self) -> Project:
        language, scope = self.language, _Scope(frozenset({f"main: {self.layout}"}))
        body = self.block(self.program.body, scope)
        in_main = all(passed for passed, _ in self.flags)
        flags = language.flags([line for _, lines in self.flags for line in lines])
        (self.locals if in_main else self.globals).extend(flags)
        code = "\n".join([*self.definitions, *body, *self.globals, *self.locals])
        support = [text for name, text in language.spellings["support"].items() if re.search(rf"\b{name}[(.]", code)]
        top = language.gap.join(filter(None, ["\n".join(self.globals), *support, *self.definitions]))
        start = language.assigns(scope.assigned) + self.locals
        lines = language.finish("\n".join(fill(self.skeleton, top=top, start=start, body=body))).split("\n")
        numbers = {line.partition(MARK)[2]: number for number, line in enumerate(lines, 1) if MARK in line}
        files = dict(language.files) | {
            language.entry: "".join(line.partition(MARK)[0] + "\n" for line in lines),
            MANIFEST: manifest(list(language.command), self.arguments, self.environment),
        }
        requests = [step for step in walk(self.program.body) if step.kind in REQUESTS]
        features = {numbers[step.name]: self.features[step.name] for step in requests}
        may_fail = frozenset(numbers[step.name] for step in requests if step.kind in HANDLE_ERRORS)
        return Project(files, language.entry, duration(self.program), features, may_fail)

    def spell(self, kind: str, pick: int) -> tuple[str, str]:
        spellings = list(self.language.spellings[kind].items())
        return spellings[pick % len(spellings)]

    def block(self, steps: Sequence[Step], scope: _Scope) -> list[str]:
        beside = {
            f"beside {step.kind}" + (" with sleep" if step.body else "")
            for step in steps
            if not any(each.kind in REQUESTS for each in walk([step]))
        }
        scope = replace(scope, features=scope.features | beside)
        return [line for step in steps for line in self.step(step, scope)]

    def step(self, step: Step, scope: _Scope) -> list[str]:
        spelling, template = self.spell(step.kind, step.pick)
        if spelling == "continue on error" and not scope.can_continue:
            spelling, template = self.spell(step.kind, 0)
        features = {f"{step.kind}: {spelling}"} | {self.feature(setting) for setting in step.settings}
        scope = replace(scope, features=scope.features | features)
        if step.kind == "twice":
            return self.twice(step, template, scope)
        if spelling.startswith("return"):  # it needs a function to return from
            inner = self.inside(scope)
            call = self.function(step.name, [step], self.statement(step, template, inner), inner, scope)
            return ["{}({})".format(*call)]
        if "$function" in template:
            inner = self.inside(scope)
            function, arguments = self.function(step.name, step.body, self.block(step.body, inner), inner, scope)
            return fill(template, function=function, arguments=arguments)
        if step.kind == "unused":
            inner = self.inside(scope)
            self.function(step.name, step.body, self.block(step.body, inner), inner, inner)
            return []
        return self.statement(step, template, scope)

    def statement(self, step: Step, template: str, scope: _Scope) -> list[str]:
        name, chance = self.language.name(step.name), random.Random(step.pick)
        values = {"name": name, "count": str(step.count)}
        values["items"] = ", ".join(f'"{each}"' for each in NAMESPACES[: step.count])
        if step.settings:
            values["setting"] = self.setting(step.settings[0], scope)
        if step.kind in REQUESTS:
            self.features[step.name] = scope.features
            client = f"{self.language.this}.{self.client}" if scope.owner else self.client
            call = self.language.call(chance.choice(LISTS if step.kind == "paging" else LISTS + GETS), client)
            values |= {key: text.replace("$namespace", scope.namespace) for key, text in call.items()}
            template = re.sub(r"(\$call|\$\{opening\}).*", rf"\g<0>{MARK}{step.name}", template)
        local = chance.random() < 0.7
        for role, declared in re.findall(r"^@(\w+) (.*)$", template, re.MULTILINE):
            values[role] = self.state(f"{step.name}_{role}", Template(declared).substitute(values), local, scope)
        inner = replace(scope, can_continue=False)
        before: list[str] = []
        if step.kind in ENDLESS:
            inner = replace(scope, before_loop=before, can_continue=step.kind != "numbered" and "func(" not in template)
        elif "$items" in template:
            inner.namespace = name
        body = self.block(step.body, inner)
        return before + fill(re.sub(r"^@.*\n", "", template, flags=re.MULTILINE), body=body, **values)

    def state(self, words: str, declared: str, local: bool, scope: _Scope) -> str:
        """Declares a variable that outlives a round, and gives the way to name it."""
        name = self.language.name(words)
        if local and scope.before_loop is not None:
            scope.before_loop.append(self.language.state(name, declared, "local")[0])
        elif scope.owner:
            line, initial = self.language.state(name, declared, "field")
            scope.owner.fields.append(line)
            scope.owner.initial += [initial] if initial else []
            return f"{self.language.this}.{name}"
        else:
            self.globals.append(self.language.state(name, declared, "global")[0])
            scope.assigned.append(name)
        return name

    def inside(self, scope: _Scope) -> _Scope:
        return _Scope(scope.features, in_main=False, owner=scope.owner)

    def function(
        self, words: str, steps: Sequence[Step], body: list[str], inner: _Scope, caller: _Scope
    ) -> tuple[str, str]:
        """Defines a function, or a method inside a class. Gives its name and the arguments to call it with."""
        language, name, settings = self.language, self.language.name(words), _passed(steps)
        context = language.context(with_client=not inner.owner and self.layout == "client passed")
        types = {language.name(s.name): "bool" if isinstance(s.default, bool) else "time.Duration" for s in settings}
        parameters = language.parameters(context | types)
        template = language.spellings["definition"]["method" if inner.owner else "function"]
        body = language.assigns(inner.assigned) + body
        lines = fill(
            template, name=name, parameters=parameters, body=body, owner=inner.owner.name if inner.owner else ""
        )
        text = "\n".join(lines).replace("(self, )", "(self)")
        (inner.owner.methods if inner.owner else self.definitions).append(text)
        arguments = ", ".join([*context, *(self.setting(setting, caller) for setting in settings)])
        return f"{language.this}.{name}" if caller.owner else name, arguments

    def twice(self, step: Step, template: str, scope: _Scope) -> list[str]:
        """A class, and two objects of it. Each runs an endless loop in a thread, or is called in every round."""
        owner = _Class(step.name.title().replace("_", ""))
        inner = replace(self.inside(scope), owner=owner)
        method, arguments = self.function("run", step.body, self.block(step.body, inner), inner, scope)
        definition = self.language.spellings["definition"]["class"]
        methods = "\n\n".join(owner.methods).split("\n")
        lines = fill(definition, owner=owner.name, fields=owner.fields, initial=owner.initial, methods=methods)
        self.definitions.append("\n".join(lines))
        declare, build, build_on_first_use, start, call = template.split("\n--\n")
        endless, lines = step.body[0].kind in ENDLESS, []
        for which, setting in zip(("first", "second"), step.settings, strict=True):
            words = f"{step.name}_{which}"
            values = {"owner": owner.name, "setting": self.setting(setting, scope), "object": self.language.name(words)}
            if endless:
                lines += fill(build, **values)
            elif scope.before_loop is not None:
                scope.before_loop += fill(build, **values)
            else:
                values["object"] = self.state(words, fill(declare, **values)[0], False, scope)
                lines += fill(build_on_first_use, **values)
            lines += fill(start if endless else call, method=method, arguments=arguments, **values)
        return lines

    def feature(self, setting: Setting) -> str:
        what = "switch" if isinstance(setting.default, bool) else "period"
        return (
            f"{what} from {setting.source}" + ", shipped" * (setting.shipped is not None) + ", passed" * setting.passed
        )

    def setting(self, setting: Setting, scope: _Scope) -> str:
        """The expression for a setting. Where it is read at its source, it is also declared and shipped."""
        language, name = self.language, self.language.name(setting.name)
        if setting.source == "field":
            return f"{language.this}.period"
        if setting.passed and not scope.in_main:
            return name
        if setting.source == "literal":
            return language.literal(setting.default)
        what = ("on" if setting.default else "off") if isinstance(setting.default, bool) else "period"
        _, template = self.spell(f"{what} {setting.source}", setting.pick)
        values = {"name": name, "upper": setting.name.upper(), "flag": setting.name.replace("_", "-")}
        values |= {"default": language.literal(setting.default), "seconds": str(setting.default)}
        declaration, use, shipped = (
            fill(part, shipped=str(setting.shipped), **values) for part in f"{template}\n--\n".split("\n--\n")[:3]
        )
        if setting.source == "flag":
            self.flags.append((setting.passed, declaration))
            self.arguments += shipped if setting.shipped is not None else []
        else:
            (self.locals if setting.passed and setting.source == "variable" else self.globals).extend(declaration)
            self.environment |= {values["upper"]: shipped[0]} if setting.shipped is not None else {}
        return use[0]
