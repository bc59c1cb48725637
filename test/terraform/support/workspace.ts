import { describeDiagnostic } from '../../../src/model/diagnostic.ts';
import { createTempDirectory } from '../../support/directories.ts';
import { readTerraformDirectory, type TerraformTestOptions, toComparableJson } from './read.ts';

/** Reads a workspace made of `files`, or of one main.tf. */
export async function readTerraformFiles(files: string | Record<string, unknown>, options?: TerraformTestOptions) {
  const analysis = await readTerraformDirectory(
    createTempDirectory(typeof files === 'string' ? { 'main.tf': files } : files),
    options,
  );
  const resources = toComparableJson(analysis.resources);
  const getMessages = (severity) =>
    analysis.diagnostics.filter((each) => each.severity === severity).map(describeDiagnostic);
  return {
    ...toComparableJson(analysis),
    addresses: resources.map(({ address }) => address),
    byAddress: Object.fromEntries(resources.map((resource) => [resource.address, resource])),
    /** The `name` argument of each resource, by address. */
    namesByAddress: Object.fromEntries(resources.map(({ address, code }) => [address, code?.name])),
    warnings: getMessages('warning'),
    notices: getMessages('notice'),
    text: JSON.stringify(toComparableJson(analysis)),
  };
}

/** A Pub/Sub topic, whose name is an expression. */
export function buildTopicBlock(label: string, name = `"${label}"`, extraArguments = ''): string {
  return `resource "google_pubsub_topic" "${label}" {\n  name = ${name}\n${extraArguments}\n}\n`;
}

/** Evaluates an expression as a resource's name. */
export async function evaluateNameExpression(expression: string, context = '') {
  return (await readTerraformFiles(`variable "open" {}\n${context}\n${buildTopicBlock('t', expression)}`))
    .namesByAddress['google_pubsub_topic.t'];
}
