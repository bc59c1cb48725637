// Scores the detectors against expected.json, whose facts are model-labelled. Usage: node score.ts DIRECTORY, where
// DIRECTORY contains a checkout of each repository, at its commit, named OWNER+NAME.
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { aiProfileSchema } from '../../../src/model/ai-profile.ts';
import { contextSignalsSchema } from '../../../src/model/context-signals.ts';
import { sortUniqueStrings } from '../../../src/model/values.ts';
import { describeWorkspace } from '../../../src/workspace/index.ts';
import { walkWorkspace } from '../../../src/workspace/walk.ts';

const [directory] = process.argv.slice(2);
if (!directory) throw new Error('Give the directory that contains the checkouts.');

async function detectFacts(root: string) {
  const { memory, signals, profile } = await describeWorkspace({
    tree: walkWorkspace(root),
    corrections: undefined,
    now: new Date(),
  });
  const { units, ...signalValues } = contextSignalsSchema.parse(signals);
  if (profile) aiProfileSchema.parse(profile);
  const sources = units.flatMap((unit) => [
    ...(unit.model_source ? [unit.model_source] : []),
    ...(unit.other_model_sources ?? []),
  ]);
  return {
    name: memory.semantic.project.name,
    language: memory.semantic.project.primary_language,
    ...memory.semantic.tech_stack,
    agent_framework: signalValues.framework === 'none' ? null : signalValues.framework,
    multi_agent: signalValues.multi_agent,
    session_state: signalValues.session_state,
    providers: sortUniqueStrings(sources.map(({ provider }) => provider)),
    models: sortUniqueStrings(sources.flatMap(({ model_ids }) => model_ids)),
    features: sortUniqueStrings(sources.flatMap(({ detected_features }) => detected_features)),
    ai_source: profile?.summary.ai_source,
    gateway: profile?.integration.gateway_type,
    agents: profile?.agentic_profile?.agent_count,
    pattern: profile?.agentic_profile?.orchestration_pattern,
    units: units.map((unit) => `${unit.workload_class} ${unit.trigger}`),
    queues: signalValues.temporal?.task_queues,
    temporal_server: signalValues.temporal?.server,
  };
}

const formatFact = (fact: unknown): string => [fact ?? []].flat().sort().join(', ');

/** A label may leave a provider's prefix off an id that the code builds in parts, and the reverse. */
const stripProviderPrefix = (id: string): string => id.replace(/^(openai|anthropic|gemini)\//, '');

const results: { set: string; right: boolean; omitted: boolean }[] = [];
const falsePositives: string[] = [];
for (const { repository, set, facts, unjudged: unscoredKeys = [] } of JSON.parse(
  readFileSync(new URL('expected.json', import.meta.url), 'utf8'),
)) {
  const root = join(directory, repository.replace('/', '+'));
  if (!existsSync(root)) {
    console.log(`${repository}: not checked out`);
    continue;
  }
  for (const [key, detected] of Object.entries(await detectFacts(realpathSync(root)))) {
    const [expected, actual] = [facts[key], detected].map((fact) =>
      formatFact(key === 'models' ? sortUniqueStrings((fact ?? []).map(stripProviderPrefix)) : fact),
    );
    // A match between two empty values does not count.
    if (unscoredKeys.includes(key) || expected + actual === '') continue;
    const extra = actual.split(', ').filter((item) => item !== '' && !expected.split(', ').includes(item));
    results.push({ set, right: expected === actual, omitted: expected !== actual && extra.length === 0 });
    if (expected !== actual) console.log(`${repository}: ${key}: expected [${expected}], found [${actual}]`);
    if (key === 'models' || key === 'providers')
      falsePositives.push(...extra.filter((item) => item !== 'unknown').map((item) => `${repository} ${item}`));
  }
}

for (const [set, rows] of [...Map.groupBy(results, (row) => row.set), ['all', results] as const]) {
  const [correctCount, omittedCount] = [
    rows.filter((row) => row.right).length,
    rows.filter((row) => row.omitted).length,
  ];
  const percent = ((100 * correctCount) / rows.length).toFixed(1);
  console.log(
    `${set}: ${correctCount} of ${rows.length} facts right (${percent}%), ${omittedCount} incomplete, ${rows.length - correctCount - omittedCount} wrong`,
  );
}
console.log(`Models or providers that were not expected: ${falsePositives.join('; ') || 'none'}`);
