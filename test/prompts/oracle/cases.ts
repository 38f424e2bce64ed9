/** Prompts of every syntax. `record.ts` stores what each one's own engine makes of them. */
const r = String.raw;

export const PERSONA = `{
  "name": "Zoë O'Brien", "age": 48, "temperature": 37.0, "weight": 61.25, "ratio": 0.125, "income": 1234567,
  "smoker": false, "insured": true, "partner": null, "note": "", "job": "night-shift nurse",
  "quote": "She said \\"<no>\\" & left.\\nThen 😀 she slept.",
  "symptoms": ["fatigue", "Headache", "poor sleep"], "allergies": [],
  "visits": {"2021": "flu", "2019": "sprain"},
  "history": {"onset": "3 weeks", "drugs": [{"name": "sertraline", "dose": 50}, {"name": "Ibuprofen", "dose": 200.5}]}
}`;

/** Each is a module whose PROMPT is a string or a function. The persona's keys are globals, and \`case\`. */
export const PYTHON = [
  r`PROMPT = 'It\'s\t\x41\101\u00e9\U0001F600 \d \\n "q" a` + "\\\nb'",
  r`PROMPT = r"C:\new\"x" R'\t' u"é"`,
  'PROMPT = ("You are "  # who\n  f"{name}, "\n  \'aged \' f\'{age}.\')',
  'PROMPT = """\\\n  Keep\n    this.  \n"""',
  'PROMPT = f"""{{"a": {age}}} {name!r} {quote!r} {age=} {smoker} {partner} {temperature}\\n"""',
  r`PROMPT = rf"\d{age}\n{{x}}"`,
  'PROMPT = f"{weight:.1f} {ratio:.2f} {ratio:.0%} {income:,} {age:05d} {age:+} {name:>14}|{job:*^22}|{job:.5}|{age:<{age // 10}}|{temperature:,.2f}"',
  'PROMPT = f"{symptoms} {history} {visits} {allergies} {(1,)} {1e-5} {2.0} {7 / 2} {6 / 3} {-7 // 2} {-7 % 3} {age * 1.0}"',
  `PROMPT = f"{case['name']} {case["history"]["drugs"][-1]['dose']} {case.get('pet', 'no pet')} {case.get('pet')}"`,
  `PROMPT = f"{', '.join(symptoms)}; {len(symptoms)} {job.title()} {job.upper()} {name.capitalize()} {symptoms[1:]} {job[:5]} {sorted(symptoms)}"`,
  `PROMPT = f"{'a' if not smoker and insured else 'b'} {'c' if smoker else 'd' if note else 'e'} {note or 'none'} {18 <= age < 40} {partner is None} {insured and not smoker or note} {'x' if allergies else 'y'} {'fatigue' not in symptoms}"`,
  `PROMPT = "\\n".join(f"- {d['name']}: {d['dose']} mg" for d in history["drugs"] if d["dose"] > 10) + "|".join([f"{i}.{k}={v}" for i, k, v in [(1, 2, 3)]])`,
  `PROMPT = " ".join(f"{k}={v}" for k, v in visits.items()) + " ".join(f"{i}){s}" for i, s in enumerate(symptoms, start=1)) + "=" * 5 + str(round(weight, 1)) + str(round(2.5))`,
  'import json\nPROMPT = json.dumps(case) + json.dumps(history, indent=2) + json.dumps(case, ensure_ascii=False, sort_keys=True, separators=(",", ":"))',
  'from textwrap import dedent\nPROMPT = dedent("""\n    You are a patient.\n      Indented.\n   \n    Last.\n    """).strip()',
  'import textwrap as tw\nPROMPT = tw.dedent(f"""\\\n    Name: {name}\n    Quote: {quote}\n    """)',
  'import inspect\nPROMPT = inspect.cleandoc("""  First\n      second\n        third\n      """)',
  'PROMPT = "{name} is {age:d}; {{not}} {history[onset]} {symptoms[0]!r}"\ndef use(): return PROMPT.format(**case)',
  'import textwrap\nBASE = textwrap.dedent("""\n    {0} and {who}, {1:.1f}\n""")\nPROMPT = BASE.format(name, weight, who=job) + "{} {}".format(age, smoker)',
  'RULES = "Be brief."\nTONE = {"calm": "Stay calm."}\nPROMPT = f"{RULES} " + TONE["calm"]\nPROMPT += " End."\nRULES = "changed"',
  'def list_drugs(drugs, mark="*"):\n    return "\\n".join(f"{mark} {d[\'name\']}" for d in drugs)\n\ndef PROMPT(case, tone="calm"):\n    """Docs."""\n    print("building")\n    text = f"You are {case[\'name\']}, {tone}."\n    if case["smoker"]:\n        text += " You smoke."\n    elif case["age"] > 40:\n        extra = " Over 40."\n        text += extra\n    else:\n        text += " Young."\n    lines = [text]\n    for symptom in case["symptoms"]:\n        if symptom != "fatigue":\n            lines.append(symptom.lower())\n    if not case["insured"]:\n        return "Uninsured."\n    return "\\n".join(lines) + list_drugs(case["history"]["drugs"])',
  'def PROMPT(case):\n    return [{"role": "system", "content": f"You are {case[\'name\']}."}, {"role": "assistant", "content": " Hi. "}]',
  'PROMPT = """Reply as {"mood": 1}, with {{braces}}."""',
  'PROMPT = """One\r\ntwo\\\r\nthree"""\r\n',
];

/** Each is a module whose PROMPT is a string or a function of the persona, whose keys are globals too. */
export const JAVASCRIPT = [
  'const PROMPT = `You are ${name}, ${age}.\\n\\`q\\` \\${x} \\u{1F600}\\x41\\\nend\r\n${symptoms} ${temperature} ${partner} ${smoker}`;',
  r`export const PROMPT = 'It\'s ' + "a \"b\"\t" + age + 1 + (age + 1);`,
  'const PROMPT = `\n  ${symptoms.map((s, i) => `${i + 1}. ${s.toUpperCase()}`).join("\\n")}\n  ${weight.toFixed(1)} ${symptoms.length}\n`.trim() as string;',
  'const RULES = ["Be brief.", smoker && "You smoke.", note].filter(Boolean).join(" ");\nconst PROMPT = `${RULES} ${allergies ? "list" : "none"} ${partner ?? "single"} ${history?.pets?.join() ?? "no pets"} ${JSON.stringify(history, null, 2)}`;',
  'interface Case { name: string }\nexport function PROMPT({ name, pet = "no pet", history: { drugs } }: Case): string {\n  let text = `I am ${name}, ${pet}.`;\n  console.log(text);\n  const lines = [];\n  for (const drug of drugs) { if (drug.dose > 100) lines.push(drug.name); else text += " Low."; }\n  return text + lines.join();\n}',
  'const describe = (visit) => `<${visit}>`;\nexport const PROMPT = (patient) => [{ role: "system", content: `${patient.name} ${Object.entries(patient.visits).map(([year, why]) => year + describe(why)).join(" ")}` }];',
];

export const JINJA: [template: string, options?: object][] = [
  [
    '{{ name }} {{ smoker }} {{ partner }} {{ temperature }} {{ symptoms }} {{ history }} {{ visits }}\n\n',
  ],
  [
    'A\n  {% if smoker %}\n  smokes\n  {% elif age > 40 %}\n  older\n  {% else %}\n  young\n  {% endif %}\n  {# note #}\nB {{ age }}\n',
  ],
  [
    'A\n  {% if insured %}\n  yes\n  {%+ endif +%}\n  {# note #}\n  {{ age }}\n x {% if age %}\nB{% endif %}\n',
    { trimBlocks: true, lstripBlocks: true, keepTrailingNewline: true },
  ],
  [
    'A \n {%- for s in symptoms -%} \n {{- s -}} {{ ", " if not loop.last }} {#- c -#} {%- endfor %} {{ "}}" }} {{ {"a": {"b": 1}}.a }}',
  ],
  [
    '{% for d in history.drugs if d.dose > 60 %}{{ loop.index }}/{{ loop.length }} {{ d["name"] }}{% endfor %}{% for a in allergies %}x{% else %}none{% endfor %}{% for k, v in visits.items() %}{{ k }}={{ v }}{% endfor %}{% for x in absent %}x{% endfor %}',
  ],
  [
    '{% set n = age + 1 %}{% if n %}{% set m = n * 2 %}{% endif %}{% for s in symptoms %}{% set n = 0 %}{% endfor %}{{ n }} {{ m }}{% set b %} {{ job }} {% endset %}[{{ b | trim }}]{% raw %} {{ x }} {% if %} {% endraw %}',
  ],
  [
    '{{ symptoms | join(", ") }} {{ symptoms | length }} {{ symptoms | sort | first }} {{ symptoms | last | upper }} {{ name | title }} {{ job | title }} {{ name | capitalize }} {{ job | replace("-", " ") }} {{ quote | e }} {{ quote | wordcount }}',
  ],
  [
    '{{ pet | default("no pet") }} {{ note | default("empty", true) }} {{ history.pet | d("-") }} {{ pet is defined }} {{ partner is none }} {{ age is not odd }} {{ "a" ~ age ~ smoker }} {{ "fatigue" in symptoms }} {{ pet or 1 }}',
  ],
  [
    '{{ history | tojson }} {{ visits | tojson(indent=2) }} {{ quote | tojson }} {{ quote | indent(2) }} {{ quote | indent(width=3, first=true) }} {{ job | truncate(10) }} {{ weight | round(1) }} {{ weight | round }} {{ weight | int }} {{ age / 2 }} {{ age // 5 }} {{ -age }}',
  ],
  [
    '{{ history.drugs | map(attribute="name") | join("/") }} {{ history.drugs | selectattr("dose", "equalto", 50) | list }} {{ symptoms | map("upper") | list }} {{ history.drugs | sort(attribute="name") | join(",", attribute="dose") }} {{ visits | dictsort }} {{ symptoms[:2] }} {{ symptoms[-1] }} {{ job.split()[0] }} {% for i in range(2) %}{{ i }}{% endfor %}',
  ],
  ['{% set job = "cook" %}A {% include "rules.j2" %} B {{ job }}\r\nC'],
];

/** Files that the templates include. */
export const PARTIALS = {
  'rules.j2': 'Rules for a {{ job }}.{% set job = "x" %}\n',
  '_tone.prompt': 'Speak as a {{job}}{{#if mood}}, {{mood}}{{/if}}.\nAlways.\n',
  'tone.hbs': 'Speak as {{name}}.\n{{quote}}\n',
  'tone.mustache': 'Speak as {{name}}.\nAlways.\n',
};

export const HANDLEBARS = [
  '{{name}} {{{name}}} {{quote}} {{smoker}} {{partner}}|{{symptoms}} {{temperature}} \\{{x}} {{! note }}\n',
  '{{#if allergies}}\nsome\n{{else if smoker}}\nsmokes\n{{else}}\nnone\n{{/if}}\n{{#each history.drugs as |drug i|}}\n  {{i}} {{drug.name}} {{dose}} {{../age}} {{@root.job}}{{#unless @last}},{{/unless}}\n{{/each}}\n{{#with history}} {{~onset~}} {{/with}} {{lookup symptoms 1}} {{symptoms.[0]}} {{#each visits}}{{@key}}={{this}}{{/each}}{{#symptoms}}<{{.}}>{{/symptoms}}',
  'A\n  {{> tone}}\nB {{#*inline "x"}}[{{age}}]{{/inline}}{{> x}}',
];

export const MUSTACHE = [
  '{{name}} {{{quote}}} {{&name}} {{quote}} {{smoker}} {{partner}}|{{history.onset}} {{! note }}\n{{#history.drugs}}\n- {{name}} {{dose}} {{age}}\n{{/history.drugs}}\n{{^allergies}}\nnone\n{{/allergies}}\n{{#symptoms}}{{.}};{{/symptoms}}{{#absent}}x{{/absent}}\n  {{> tone}}\n{{=<% %>=}}<% age %> {{age}}<%#insured%>y<%/insured%>',
];

export const DOTPROMPT = [
  '---\nmodel: vendor/model\nconfig:\n  temperature: 0.9\ninput:\n  schema:\n    name: string\n    mood?: string, how they feel\n    pets?(array): string\noutput:\n  format: json\n---\n\nYou are {{name}}{{mood}}.\n\n{{#if pets}}\nPets.\n{{else}}\nNo pets.\n{{/if}}\n',
  '# A licence\n\n---\nname: a\next.key: 1\n---\n{{ role "system" }}\n\nYou are {{name}}. {{quote}}\n{{>tone mood="calm"}}\n{{role "user"}}\nHello\n{{role "model"}}\n{{role "model"}}Hi {{#ifEquals age 48}}48{{/ifEquals}}{{#unlessEquals age "48"}}!{{/unlessEquals}}\n',
  '---\nname: b\n---\n{{role "system"}}{{json history indent=2}} {{json symptoms}}\n{{section "output"}}\nMore.\n{{history}}\n{{role "user"}}{{#each symptoms}}- {{this}}\n{{/each}}',
  'No front matter for {{name}}.\n',
];

export const PROMPTY = [
  '---\nname: a\nmodel:\n  id: m\n  options:\n    temperature: 0.2\ninputs:\n  - name: tone\n    kind: string\n    default: calm\n  - name: name\n    kind: string\n---\n\nsystem:\n  You are {{name}}, {{tone}}. \n\n# Rules\n{% for s in symptoms %}\n- {{s}}\n{% endfor %}\n\n# User:\n{{quote}}\n\nassistant[name="a"]:\nOK.\n',
  '---\nname: b\ninputs:\n  - name: chat\n    kind: thread\n---\nNo role for {{age}}. user: no\n\n{{chat}}\n\nuser:\nHi\n',
];

/** For prompty 0.1. */
export const LEGACY_PROMPTY = [
  '---\nname: a\nauthors:\n  - A\nmodel:\n  api: chat\n  configuration:\n    type: azure_openai\n    api_key: key-in-front-matter\n  parameters:\n    max_tokens: 128\ninputs:\n  name:\n    type: string\nsample:\n  name: Sam\n  context: >\n    Folded\n    text.\n---\n\nsystem:\n  You are {{name}}. {{context}} \n{% for d in history.drugs %}\nname: {{d.name}}\n{% endfor %} \n\n\n# user:\n{{job}} \n\n{% for item in turns %}\n{{item.role}}:\n{{item.content}}\n{% endfor %}\n',
  '---\nname: b\nmodel:\n  api: chat\ntemplate: jinja2\n---\nNo role for {{age}}.\nAssistant :\nOK\nuser:\n',
];
