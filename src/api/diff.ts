import { join } from 'node:path';
import { diffSnapshots, type RunChanges, type RunSnapshot } from '../drift/diff.ts';
import type { CaptureListing } from '../drift/diff-coverage.ts';
import { createNotice, createWarning, type Diagnostic, StocktakeError } from '../model/diagnostic.ts';
import type { Json } from '../model/json.ts';
import { WILDCARD } from '../model/manifest.ts';
import type { SourceName } from '../model/provider.ts';
import { asArray, asObject, asText } from '../model/values.ts';
import { readParsedArtifacts } from '../pipeline/report-artifacts.ts';
import { parseCliManifest } from '../pipeline/report-assemble.ts';
import { PROVIDER_PRESENTERS } from '../providers/registry.ts';
import { assembleInventory } from '../report/inventory.ts';
import { findPresenter } from '../report/presenter.ts';
import { getCaptureEvidence, openCaptures } from '../run/captures.ts';
import { findRun } from '../run/directory.ts';
import { getCaptureDirectory } from '../run/manifest.ts';

export interface RunDiff extends RunChanges {
  old: RunMetadata;
  new: RunMetadata;
  diagnostics: Diagnostic[];
}

export interface RunMetadata {
  run: string;
  generated_at: string;
  /** Whether it compared Terraform with a capture. */
  assessed: boolean;
}

/** What changed from the run directory `oldRun` to `newRun`. It writes nothing. */
export function diffRuns(oldRun: string, newRun: string): RunDiff {
  const [oldSnapshot, newSnapshot] = [readRunSnapshot(oldRun), readRunSnapshot(newRun)];
  const diagnostics = [...oldSnapshot.diagnostics, ...newSnapshot.diagnostics];
  if (Date.parse(oldSnapshot.metadata.generated_at) > Date.parse(newSnapshot.metadata.generated_at)) {
    diagnostics.push(createWarning('The first run was parsed after the second. Give the older run first.'));
  }
  for (const { metadata } of [oldSnapshot, newSnapshot]) {
    if (!metadata.assessed) diagnostics.push(createNotice(`Drift was not assessed in ${metadata.run}.`));
  }
  return {
    old: oldSnapshot.metadata,
    new: newSnapshot.metadata,
    ...diffSnapshots(oldSnapshot, newSnapshot),
    diagnostics,
  };
}

function readRunSnapshot(inputPath: string): RunSnapshot & { metadata: RunMetadata; diagnostics: Diagnostic[] } {
  const run = findRun(undefined, inputPath);
  const inventoryArtifacts = PROVIDER_PRESENTERS.flatMap(({ inventoryArtifact }) => inventoryArtifact ?? []);
  const artifacts = readParsedArtifacts(run, ['drift', ...inventoryArtifacts, 'spendProfile']);
  const { drift, spendProfile: spend } = artifacts;
  const generated_at = drift?.generated_at ?? spend?.generated_at;
  if (generated_at === undefined) {
    const remediation = `They take Terraform, a capture or billing data, and then: stocktake parse --run ${inputPath}`;
    throw new StocktakeError(`The run ${run} has no drift report and no spend to compare. ${remediation}`);
  }

  const captureSet = openCaptures(run);
  const inventorySources = captureSet.getSources().filter(({ topics }) => topics.includes('inventory'));
  const cliSource = captureSet.vendorManifest && parseCliManifest(captureSet.vendorManifest, artifacts).source;
  const listings = inventorySources.flatMap((source) => {
    // A capture that came after the parse is not what the artifacts rest on.
    const isParsed = Date.parse(source.captured_at) <= Date.parse(generated_at);
    const captures = captureSet
      .getCaptures(source)
      .filter(
        ({ topic, status, reason }) => topic === 'inventory' && !(status === 'skipped' && reason === 'not_applicable'),
      );
    return captures.map((capture) => ({
      ...capture,
      file: getCaptureEvidence(capture)?.file ?? null,
      isComplete: isParsed && capture.status === 'ok',
    }));
  });
  const evidence = new Map(drift?.resources.map((finding) => [finding.id, finding.evidence]));
  const resources = assembleInventory(artifacts, PROVIDER_PRESENTERS)?.resources ?? [];

  return {
    metadata: { run, generated_at, assessed: drift?.assessed ?? false },
    diagnostics: captureSet.diagnostics.map((diagnostic) => ({
      ...diagnostic,
      file: join(inputPath, diagnostic.file ?? ''),
    })),
    drift,
    spend,
    sources: [...inventorySources, ...(cliSource ? [{ ...cliSource, scope: cliSource.scopes, details: {} }] : [])],
    listings: [
      ...listings,
      ...(cliSource ? getCliListings(captureSet.vendorManifest?.captures, cliSource.provider) : []),
    ],
    parentScopes: new Map(
      PROVIDER_PRESENTERS.flatMap(({ parentScope }) => parentScope ?? []).flatMap(
        ({ prefix, listingCall, listMembers }) =>
          listMembers(resources).map(([scope, parent]) => [scope, { scope: prefix + parent, listingCall }] as const),
      ),
    ),
    resources: resources.map((resource) => ({
      ...resource,
      id: findPresenter(PROVIDER_PRESENTERS, resource.provider)?.getStableId?.(resource) ?? resource.id,
      live: resource.seen_in.includes('live'),
      declared: resource.seen_in.includes('terraform'),
      evidence: evidence.get(resource.id) ?? null,
    })),
  };
}

function getCliListings(entries: Json | undefined, provider: SourceName): CaptureListing[] {
  return asArray(entries).map((entry) => {
    const { file, status } = asObject(entry);
    const path = `${getCaptureDirectory(provider)}/${asText(file)}`;
    const covers = { kinds: [], scope: WILDCARD, locations: [] };
    return { key: path, provider, call: path, covers, file: path, isComplete: status === 'ok' };
  });
}
