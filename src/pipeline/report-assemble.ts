import { basename } from 'node:path';
import type { Artifacts } from '../model/artifacts.ts';
import type { Gap } from '../model/drift-report.ts';
import type { JsonObject } from '../model/json.ts';
import { type Capture, WILDCARD } from '../model/manifest.ts';
import type { MessageText } from '../model/message.ts';
import { readMessage, withMessages } from '../model/message.ts';
import { asArray, asObject, asText } from '../model/values.ts';
import { PROVIDER_PRESENTERS } from '../providers/registry.ts';
import { assembleInventory } from '../report/inventory.ts';
import { REPORT_MESSAGES } from '../report/messages.ts';
import { type Report, type ReportCall, type ReportSource, SPEND_UNKNOWN } from '../report/report.ts';
import { type CaptureSet, getCaptureGap, getCaptureNote } from '../run/captures.ts';
import { getLateCaptureWarnings } from '../run/late-captures.ts';
import { toDiagnosticMessage } from '../text/message-templates.ts';

export function assembleReport(artifacts: Artifacts, captures: CaptureSet, now: Date): Report {
  const { drift, spendProfile } = artifacts;
  const allCaptures = captures.getSources().flatMap((source) => captures.getCaptures(source));
  const cliRecord = captures.vendorManifest && parseCliManifest(captures.vendorManifest, artifacts);
  const sources: ReportSource[] = captures.getSources().map((source) => ({
    provider: source.provider,
    account: source.account,
    scopes: source.scope,
    method: source.method,
    status: source.status,
    captured_at: source.captured_at,
    endpoint: source.endpoint ?? null,
    consent: source.consent,
  }));
  if (cliRecord) sources.push(cliRecord.source);

  return {
    run: basename(captures.run),
    anonymized: false,
    rendered_at: now.toISOString(),
    sources,
    calls: [...allCaptures.map(toCallEntry), ...(cliRecord?.calls ?? [])],
    drift: drift ?? null,
    gaps: collectGaps(artifacts, allCaptures),
    inventory: assembleInventory(artifacts, PROVIDER_PRESENTERS),
    spend: spendProfile ?? null,
    usage: artifacts.openaiUsage ?? null,
    signals: artifacts.contextSignals ?? null,
    ai: artifacts.aiProfile ?? null,
    ...withMessages({
      cautions: [
        ...getLateCaptureWarnings(artifacts, captures),
        ...getRejectedRowWarnings(artifacts),
        ...captures.diagnostics.map(toDiagnosticMessage),
      ],
    }),
  };
}

function toCallEntry(capture: Capture): ReportCall {
  const { provider, call, request, status, http_status, note, captured_at, covers } = capture;
  return {
    provider,
    call,
    scope: covers.scope === WILDCARD ? null : covers.scope,
    request: request && `${request.method} ${request.host}${request.path}`,
    status,
    isComplete: getCaptureGap(capture) === null,
    http_status,
    ...withMessages({ note: note === null ? null : getCaptureNote(capture) }),
    items: capture.pages > 0 ? capture.items : null,
    captured_at,
  };
}

/** The manifest around a vendor CLI's output is written by hand, so any field of it may be absent. */
export function parseCliManifest(
  manifest: JsonObject,
  artifacts: Artifacts,
): { source: ReportSource; calls: ReportCall[] } {
  const { provider, cli } = findCliPresenter(manifest, artifacts);
  const time = Date.parse(asText(manifest.captured_at) ?? '');
  const captured_at = Number.isNaN(time) ? null : new Date(time).toISOString();
  const calls = asArray(manifest.captures).map((entry): ReportCall => {
    const capture = asObject(entry);
    const status =
      (['ok', 'partial', 'skipped'] as const).find((candidate) => candidate === capture.status) ?? 'failed';
    return {
      provider,
      call: cli.command,
      scope: asText(manifest.project),
      // A command that was typed by hand may carry a token in a flag or a variable, so only its subcommands are shown.
      request: /^[a-z][\w:-]*(?: [a-z][\w:-]{0,30}(?= |$))*(?= |$)/.exec(asText(capture.command) ?? '')?.[0] ?? null,
      status,
      isComplete: status === 'ok',
      http_status: null,
      note: null,
      items: null,
      captured_at,
    };
  });
  const source: ReportSource = {
    provider,
    account: asText(manifest.account),
    scopes: [manifest.project, ...asArray(manifest.apps_selected)].flatMap((scope) => asText(scope) ?? []),
    method: 'vendor_cli',
    status: calls.every(({ isComplete }) => isComplete) ? 'complete' : 'partial',
    captured_at,
    endpoint: null,
    consent: null,
  };
  return { source, calls };
}

/** The provider that `manifest` matches, or else the first that has an inventory, or else the last that has a CLI. */
function findCliPresenter(manifest: JsonObject, artifacts: Artifacts) {
  const candidates = PROVIDER_PRESENTERS.flatMap(({ provider, cli, inventoryArtifact }) =>
    cli
      ? { provider, cli, hasInventory: inventoryArtifact !== undefined && artifacts[inventoryArtifact] !== undefined }
      : [],
  );
  const presenter =
    candidates.find(({ cli }) => cli.matchesManifest(manifest)) ??
    candidates.find(({ hasInventory }) => hasInventory) ??
    candidates.at(-1);
  if (!presenter) throw new Error('No presenter in PROVIDER_PRESENTERS defines `cli`.');
  return presenter;
}

/** An artifact knows which failed calls matter, since another call may have made up for one. Without it, all do. */
function collectGaps({ drift, spendProfile }: Artifacts, captures: Capture[]): Gap[] {
  const hasArtifactForTopic = { inventory: drift !== undefined, spend: spendProfile !== undefined };
  const unpriced = (spendProfile?.unknown ?? []).map(
    (unknown): Gap => ({
      provider: unknown.provider,
      scope: unknown.scope,
      kind: 'spend',
      reason: SPEND_UNKNOWN,
      ...withMessages({ detail: readMessage(unknown, 'what'), advice: readMessage(unknown, 'advice') }),
      // As in the drift report, this marks what `--fail-on incomplete` counts.
      closable: false,
    }),
  );
  const captureGaps = captures.flatMap((capture) =>
    hasArtifactForTopic[capture.topic] ? [] : (getCaptureGap(capture) ?? []),
  );
  const gaps = [...(drift?.gaps ?? []), ...captureGaps, ...unpriced];
  const uniqueGaps = new Map(gaps.map((gap) => [[gap.provider, gap.scope, gap.kind, gap.detail].join('\n'), gap]));
  return [...uniqueGaps.values()].sort((a, b) => Number(b.closable) - Number(a.closable));
}

function getRejectedRowWarnings({ spendProfile }: Artifacts): MessageText[] {
  const sources = spendProfile?.reconciliation.filter((source) => source.counted) ?? [];
  const rejectedCount = sources.reduce((sum, { rows_rejected }) => sum + rows_rejected, 0);
  return rejectedCount > 0 ? [REPORT_MESSAGES.rowsRejected({ rowCount: rejectedCount })] : [];
}
