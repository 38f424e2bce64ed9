/** Reads JSON or YAML data as the application that owns the prompt would. */
import { isAlias, isMap, isScalar, isSeq, parse, type Scalar } from 'yaml';
import { isRecord } from '../input/json.ts';
import type { KeyPath, YamlSource } from '../input/yaml.ts';
import type { Dialect } from './prompt.ts';
import { createFloat, createRecord } from './runtime/values.ts';

/** PyYAML reads YAML 1.1, in which these are booleans. */
const PYTHON_BOOLEANS = /^(?:(yes|Yes|YES|on|On|ON)|no|No|NO|off|Off|OFF)$/;

/** Without a dialect, a number that would print otherwise (1.80) is kept as text. */
export function readVariables(
  yaml: YamlSource,
  path: KeyPath,
  dialect: Dialect | undefined,
): unknown {
  const isPython = dialect !== undefined && dialect !== 'javascript';
  // This throws if aliases expand past their limit.
  void yaml.value;

  const readScalar = ({ value, source = '', type, range }: Scalar): unknown => {
    // The YAML reader replaces no-break spaces after punctuation, also inside a string.
    const written =
      type === 'QUOTE_DOUBLE' &&
      /\.json$/i.test(yaml.file.path) &&
      yaml.file.text.slice(range![0], range![1]);
    if (written && written.includes('\u00a0')) return parse(written);
    const flag =
      isPython &&
      type === 'PLAIN' &&
      yaml.file.path.match(/\.ya?ml$|\.prompty$/i) &&
      PYTHON_BOOLEANS.exec(source);
    if (flag) return flag[1] !== undefined;
    if (typeof value !== 'number' || `${value}` === source) return value;
    const isDecimal = dialect !== undefined && /^-?(?:0|[1-9]\d*)(?=[.e])/i.test(source);
    return !isDecimal ? source : isPython ? createFloat(value) : value;
  };
  const read = (node: unknown): unknown => {
    if (isAlias(node)) return read(node.resolve(yaml.document));
    if (isSeq(node)) return node.items.map(read);
    if (!isMap(node)) return isScalar(node) ? readScalar(node) : null;
    const entries = node.items.map(({ key, value }): [string, unknown] => [
      String(isScalar(key) ? key.source : key),
      read(value),
    ]);
    const merged = entries
      .filter(([key]) => key === '<<')
      .flatMap(([, value]) => [value].flat().reverse());
    const all = [
      ...merged.filter(isRecord).flatMap(Object.entries),
      ...entries.filter(([key]) => key !== '<<'),
    ];
    return isPython ? createRecord(all) : Object.fromEntries(all);
  };
  return read(path.length > 0 ? yaml.document.getIn(path, true) : yaml.document.contents);
}
