"""A random project whose functions call and feed one another across files, and random changes to it."""

from tests.samples import GO_MOD, daemon_set

_FILES, _FUNCTIONS_IN_A_FILE, _PROGRAMS = 6, 3, ("one", "two")
_GO_HEAD = 'package {}\n\nimport (\n\tapp "example.com/app"\n\tmetav1 "k8s.io/apimachinery/pkg/apis/meta/v1"\n{})\n'
_GO_CLIENT = '\t"k8s.io/client-go/kubernetes"\n'
_FORMS = {
    "go": {
        "function": "\n// {comment}\nfunc {name}(cs kubernetes.Interface, limit int64) int64 {{\n{body}}}\n",
        "list": 'cs.CoreV1().Pods("").List(nil, metav1.ListOptions{{Limit: {}}})',
        "loop": "for {{\n\t\t{}\n\t}}",
        "indent": "\t",
    },
    "py": {
        "function": "\n\n# {comment}\ndef {name}(cs, limit):\n{body}",
        "list": "cs.list_pod_for_all_namespaces(limit={})",
        "loop": "while True:\n        {}",
        "indent": "    ",
    },
}


class Tangle:
    def __init__(self, repo, random, suffix):
        self._repo, self._random, self._suffix, self._forms = repo, random, suffix, _FORMS[suffix]
        self._functions = [self._function(number) for number in range(_FILES * _FUNCTIONS_IN_A_FILE)]
        repo.write("go.mod", GO_MOD)
        for file in range(_FILES):
            self._write(file)
        for program in _PROGRAMS:
            self._write_program(program)
            self._write_manifest(program)

    def change(self):
        random = self._random
        number, program = random.randrange(len(self._functions)), random.choice(_PROGRAMS)
        match random.choices(["function", "program", "manifest", "deletion"], [20, 4, 2, 1])[0]:
            case "function":  # this also brings a deleted file back
                self._functions[number] = self._function(number)
                self._write(number % _FILES)
            case "program":
                self._write_program(program)
            case "manifest":
                self._write_manifest(program)
            case "deletion":
                name = random.choice([f"m{number % _FILES}.{self._suffix}", f"{program}.yaml"])
                (self._repo.root / name).unlink(missing_ok=True)

    def _function(self, number):
        """It only calls those with higher numbers."""
        random, forms = self._random, self._forms

        def value():
            return random.choice(["limit", "limit", str(random.randrange(3)), self._call(number, "limit")])

        def statement():
            plain = random.choice([forms["list"].format(value()), *[self._call(number, value())] * 2, "print(1)"])
            return forms["loop"].format(plain) if random.random() < 0.15 else plain

        lines = [*(statement() for _ in range(random.randrange(3))), f"return {value()}"]
        body = "".join(f"{forms['indent']}{line}\n" for line in lines)
        return forms["function"].format(comment="é" * random.randrange(3), name=f"F{number}", body=body)

    def _call(self, caller, argument, package=""):
        number = self._random.randrange(caller + 1, _FILES * _FUNCTIONS_IN_A_FILE + 1)
        holder = package if self._suffix == "go" else f"m{number % _FILES}."
        return f"{holder}F{number}(cs, {argument})"

    def _head(self, package):
        if self._suffix == "go":
            return _GO_HEAD.format(package, _GO_CLIENT)
        return "from kubernetes import client\n" + "".join(f"import m{file}\n" for file in range(_FILES))

    def _write(self, file):
        self._repo.write(f"m{file}.{self._suffix}", self._head("app") + "".join(self._functions[file::_FILES]))

    def _write_program(self, name):
        calls = "; ".join(self._call(-1, self._random.randrange(3), "app.") for _ in range(2))
        if self._suffix == "go":
            main = f"\nfunc main() {{\n\tvar cs kubernetes.Interface\n\t{calls}\n}}\n"
            self._repo.write(f"cmd/{name}/main.go", self._head("main") + main)
        else:
            main = f'\n\ndef main(cs):\n    {calls}\n\n\nif __name__ == "__main__":\n    main(client.CoreV1Api())\n'
            self._repo.write(f"{name}.py", self._head("") + main)

    def _write_manifest(self, name):
        command = name if self._suffix == "go" else f"python, {name}.py"
        kind = self._random.choice(["DaemonSet", "Deployment"])
        self._repo.write(f"{name}.yaml", "\n" * self._random.randrange(2) + daemon_set(command, name, kind=kind))
