/** The variables that a prompt needs, and the values that it gets for them. */
import { isRecord } from '../input/json.ts';
import { listChildren, type Expression, type LinkedPrompt, type VariableUse } from './prompt.ts';
import { getConstantKey } from './runtime/evaluate.ts';

/** These take a missing value for an answer. */
const TOLERANT_CALL = /^(?:\|d|\|default|is \w+|or|\?\?|not)$/;
const WHOLE_MAPPING_CALL = /^(?:json\.dumps|JSON\.stringify|\|tojson|[.|]items|Object\.entries)$/;

export function listVariableUses(root: Expression): VariableUse[] {
  const uses: VariableUse[] = [];
  function visit(node: Expression, bound: Set<string>, isOptional: boolean, member?: string): void {
    if (node.type === 'variable' && !bound.has(node.name) && !node.name.includes('#'))
      uses.push({
        name: node.name,
        member,
        isOptional: isOptional || !!node.fallback,
        hasDefault: !!node.fallback,
        origin: node.origin,
      });
    const inner = node.type === 'loop' ? new Set([...bound, ...node.names, 'loop']) : bound;
    listChildren(node).forEach((child, index) => {
      if (index > 0) return visit(child, inner, isOptional && node.type === 'call');
      const isTest =
        node.type === 'if' ||
        (node.type === 'call' && (isOptional || TOLERANT_CALL.test(node.name)));
      visit(child, bound, isTest, getUsedMember(node));
    });
    if (node.type === 'set') bound.add(node.name);
  }
  visit(root, new Set(), false);
  return uses;
}

function getUsedMember(node: Expression): string | undefined {
  if (node.type === 'member') return getConstantKey(node.key);
  if (node.type !== 'call') return undefined;
  if (node.name === '.get') return getConstantKey(node.args[1] ?? node);
  return WHOLE_MAPPING_CALL.test(node.name) ? '*' : undefined;
}

/** `scope` has the persona's variables by name, and together as `persona`. */
export function bindVariables(
  prompt: LinkedPrompt,
  scope: Record<string, unknown>,
): Record<string, unknown> {
  const { persona } = scope;
  const variables = { ...prompt.defaults, ...scope };
  if (!isRecord(persona)) return variables;
  if (Object.keys(persona).length === 0) {
    const rest = { ...scope };
    delete rest.persona;
    return { ...prompt.defaults, ...rest };
  }
  const path = prompt.personaAs?.split('.') ?? inferPersonaName(prompt, variables, persona);
  return {
    ...variables,
    ...(path.length > 0 && path.reduceRight<object>((value, key) => ({ [key]: value }), persona)),
  };
}

/** An application passes its case file as one object: the only undefined name whose entries the persona has. */
function inferPersonaName(
  { variables: uses }: LinkedPrompt,
  defined: object,
  persona: object,
): string[] {
  const names = [...Map.groupBy(uses, ({ name }) => name)].flatMap(([name, own]) => {
    const members = own.flatMap(({ member }) => member ?? []);
    const isPersona =
      !Object.hasOwn(defined, name) &&
      members.some((member) => member === '*' || Object.hasOwn(persona, member)) &&
      // A name that is tested may be absent, and {{ name }} beside {{ doctor.name }} is someone else's.
      !own.some(({ isOptional, member }) => isOptional && member === undefined) &&
      !uses.some((use) => members.includes(use.name));
    return isPersona ? [name] : [];
  });
  return names.length === 1 ? names : [];
}

/** The first use of each variable that `scope` leaves without a value. */
export function findUndefinedVariables(
  prompt: LinkedPrompt,
  scope: Record<string, unknown>,
): VariableUse[] {
  const variables = bindVariables(prompt, scope);
  const missing = prompt.variables.filter(
    ({ name }) => name !== prompt.input && !Object.hasOwn(variables, name),
  );
  return Array.from(
    Map.groupBy(missing, ({ name }) => name).values(),
    (uses) => uses.find(({ isOptional }) => isOptional) ?? uses[0]!,
  );
}
