import type { SourceEvaluator } from '../code/evaluator.ts';
import { evaluateElements, evaluateFields, flattenValues } from '../code/lookup.ts';
import {
  type AbstractValue,
  filterValuesByKind,
  getCompleteTexts,
  getNodeLocation,
  type TextValue,
} from '../code/values.ts';
import { getPathBaseName } from '../paths.ts';
import type { LexicalScope } from '../syntax/outline.ts';
import { getSlugProvider, isModelId, resolveModelConstant } from './model-ids.ts';

export const MODEL_KEYS = ['model', 'modelname', 'modelid'];

const MAX_FILES = 15;
const CONFIG_NAMES = ['config', 'settings'].flatMap((stem) =>
  ['yaml', 'yml', 'json', 'toml'].map((extension) => `${stem}.${extension}`),
);

/** The model ids among the values of a `model` option. */
export function extractModelIds(
  ev: SourceEvaluator,
  optionValues: AbstractValue[],
  sourceNode: { scope: LexicalScope; line: number },
): TextValue[] {
  const values = flattenValues(ev, optionValues);
  const constants = filterValuesByKind(values, 'external').flatMap(({ path }): TextValue[] => {
    const value = resolveModelConstant(path);
    return value ? [{ kind: 'text', value, ...getNodeLocation(sourceNode) }] : [];
  });
  const resolvedIds = [...getCompleteTexts(values), ...constants].filter(({ value }) => isModelId(value));
  const modelIds =
    resolvedIds.length > 0
      ? resolvedIds
      : filterValuesByKind(values, 'field').flatMap(({ name, scope }) => findFieldDefaults(ev, name, scope));
  return [...new Map(modelIds.map((text) => [text.value, text])).values()];
}

/**
 * A framework often builds the settings object in code that is not analysed. The field's default is then taken from a
 * nearby class, top-level object or configuration file with a field of the same name, if the value is clearly a model
 * id.
 */
function findFieldDefaults(ev: SourceEvaluator, name: string, { outline }: LexicalScope): TextValue[] {
  const { program, configuration } = ev;
  const settings = program
    .listPackageFiles(outline.path)
    .filter((path) => /config|setting/i.test(getPathBaseName(path)));
  const relatedPaths = [...new Set([...program.getImportedFiles(outline.path), ...settings])];
  const outlines = [
    outline.path,
    ...relatedPaths.filter((path) => program.getText(path).includes(name)).slice(0, MAX_FILES),
  ].flatMap((path) => program.getOutline(path) ?? []);
  const fields = outlines.flatMap(({ scopes, root }) => [
    ...scopes.flatMap((scope) => (scope.kind === 'class' ? ev.evaluateAll(scope.bindings.get(name) ?? [], null) : [])),
    ...evaluateFields(
      ev,
      ev.evaluateAll(
        [...root.bindings.values()].flat().filter(({ kind }) => kind === 'record'),
        null,
      ),
      name,
    ),
  ]);
  const files = CONFIG_NAMES.flatMap((file) => configuration.findFilesByName(file, outline.path)).flatMap((path) =>
    configuration.loadFile(path),
  );
  const configuredValues = evaluateFields(ev, [...files, ...files.flatMap((file) => evaluateElements(ev, file))], name);
  // A table of parsers or validators gives the default as what the field's function returns.
  const returnValues = filterValuesByKind(fields, 'scope').flatMap(({ scope }) =>
    ev.evaluateAll(
      scope.returns.filter(({ kind }) => kind === 'text'),
      null,
    ),
  );
  return getCompleteTexts([...fields, ...returnValues, ...configuredValues]).filter(
    ({ value }) => isModelId(value) && (getSlugProvider(value) ?? 'unknown') !== 'unknown',
  );
}
