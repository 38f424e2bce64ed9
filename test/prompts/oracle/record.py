"""Prints the messages that Python, Jinja2 or prompty makes of each case on standard input."""
import json, pathlib, sys, tempfile, contextlib

kind, cases, persona, partials = json.load(sys.stdin)
persona = json.loads(persona)


def render_python(source):
    scope = {**persona, "case": persona}
    exec(source, scope)
    prompt = scope["use"]() if "use" in scope else scope["PROMPT"]
    return prompt(persona) if callable(prompt) else prompt


def render_jinja(case):
    import jinja2
    names = {"trimBlocks": "trim_blocks", "lstripBlocks": "lstrip_blocks", "keepTrailingNewline": "keep_trailing_newline"}
    options = {names[key]: value for key, value in (case[1] if case[1:] else {}).items()}
    return jinja2.Environment(loader=jinja2.DictLoader(partials), **options).from_string(case[0]).render(persona)


def render_prompty(source):
    import prompty
    with tempfile.TemporaryDirectory() as directory:
        path = pathlib.Path(directory, "a.prompty")
        path.write_text(source)
        messages = prompty.prepare(prompty.load(str(path)), dict(persona))
    if kind == "legacyPrompty":
        return messages
    return [{"role": each.role, "content": "".join(part.value for part in each.parts)} for each in messages]


render = {"python": render_python, "jinja": render_jinja}.get(kind, render_prompty)
with contextlib.redirect_stdout(sys.stderr):
    results = [render(case) for case in cases]
json.dump(results, sys.stdout)
