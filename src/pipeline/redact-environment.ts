import type { DriftOutcome } from '../drift/drift-input.ts';
import type { Artifacts } from '../model/artifacts.ts';
import type { WorkspaceScan } from './scan.ts';

/** Shorter values, such as `dev` or `2`, occur by chance in unrelated text. */
const MIN_VALUE_LENGTH = 4;
/** The keys under which an artifact repeats what the source declares. */
const DECLARED_VALUE_KEYS = new Set(['code', 'config', 'terraform_value']);
/** Such a value could equal a verdict, a type or another code, which must not change. */
const PLAIN_WORD = /^[a-zA-Z_]+$|^[\d.]+$/;

/**
 * Replaces each `TF_VAR_name` value in the artifacts with `${var.name}`. A value that a capture, a state or a path also
 * holds did not come from the environment alone, and stays.
 */
export function redactEnvironmentValues(
  artifacts: Artifacts,
  scan: WorkspaceScan,
  outcomes: DriftOutcome[],
): Artifacts {
  const { terraform, inputs, tree } = scan;
  const values = terraform.environmentNames.flatMap((name) =>
    listStrings(inputs.environment?.[`TF_VAR_${name}`] ?? '').map((value) => ({
      value,
      placeholder: `\${var.${name}}`,
    })),
  );
  if (values.length === 0) return artifacts;

  const storedElsewhere = [
    ...outcomes.map(({ live }) => (live ? JSON.stringify([live.key, live.location, live.data]) : '')),
    ...terraform.resources.map(({ state }) => JSON.stringify(state)),
    ...terraform.files.map(({ path }) => path),
    tree.root,
  ];
  const replacements = values
    .filter(({ value }) => !storedElsewhere.some((text) => text.includes(value)))
    .sort((a, b) => b.value.length - a.value.length);

  const redactText = (text: string, isDeclared: boolean): string =>
    replacements.reduce(
      (result, { value, placeholder }) =>
        isDeclared || !PLAIN_WORD.test(value) ? result.replaceAll(value, () => placeholder) : result,
      text,
    );
  function redactValue(value: unknown, isDeclared: boolean): unknown {
    if (typeof value === 'string') return redactText(value, isDeclared);
    if (Array.isArray(value)) return value.map((item) => redactValue(item, isDeclared));
    if (typeof value !== 'object' || value === null) return value;
    // The `code` of a stored message is ours, and is not a declared value.
    if (!isDeclared && 'code' in value && 'parameters' in value)
      return { ...value, parameters: redactValue(value.parameters, false) };
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [
        redactText(key, false),
        redactValue(item, isDeclared || DECLARED_VALUE_KEYS.has(key)),
      ]),
    );
  }
  return replacements.length === 0 ? artifacts : (redactValue(artifacts, false) as Artifacts);
}

/** The value itself, or the quoted strings of a list or an object. */
function listStrings(value: string): string[] {
  const strings = /^\s*[[{]/.test(value)
    ? [...value.matchAll(/"((?:\\.|[^"\\])*)"/g)].map(([, text = '']) => text)
    : [value];
  return strings.filter((text) => text.length >= MIN_VALUE_LENGTH && text !== 'true' && text !== 'false');
}
