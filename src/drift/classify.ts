import type { Blocker } from '../model/declared.ts';
import type { Finding } from '../model/drift-report.ts';
import type { MessageText } from '../model/message.ts';
import { deduplicateMessages, withMessages } from '../model/message.ts';
import { type Cloud, SOURCE_TITLES } from '../model/provider.ts';
import { sortUniqueStrings } from '../model/values.ts';
import { getHighestSeverity } from '../model/verdict.ts';
import { compareFields } from './compare.ts';
import type { DriftInput, DriftOutcome, ExpectedResource, LiveResource } from './drift-input.ts';
import { matchExpectedResources } from './match.ts';
import { DRIFT_MESSAGES } from './messages.ts';
import type { OwnerUncertainty } from './uncertainty.ts';
import { createUncertaintyFinder, describeDeclaration, getIdentityUncertainty, isImported } from './uncertainty.ts';

type Classification = Pick<Finding, 'verdict' | 'reason'> &
  Partial<Pick<Finding, 'severity' | 'likely' | 'differences' | 'compared_fields' | 'unchecked_fields' | 'evidence'>> &
  Pick<DriftOutcome, 'blocker'> & { notes?: MessageText[] };

/** Gives a verdict to every expected resource and every live resource of one cloud. */
export function classifyResources(driftInput: DriftInput, blockers: Blocker[], hasTerraform: boolean): DriftOutcome[] {
  const { provider } = driftInput;
  const { matchedResources, absent, uncertain } = matchExpectedResources(driftInput);
  const findUncertainty = createUncertaintyFinder(uncertain, blockers);
  const outcomes: DriftOutcome[] = [];

  for (const live of driftInput.live) {
    const expectedResources = matchedResources.get(live);
    if (!expectedResources) {
      outcomes.push(createOutcome(provider, null, live, classifyUndeclared(live, hasTerraform, findUncertainty)));
      continue;
    }
    // Each `shared` expected resource gets its own finding. The others conflict, and get one finding together.
    const exclusiveOwners = expectedResources.filter(({ shared }) => !shared);
    const owner = exclusiveOwners.find(({ declared }) => declared.state) ?? exclusiveOwners[0];
    if (owner) outcomes.push(createOutcome(provider, owner, live, classifyOwnership(owner, exclusiveOwners, live)));
    for (const expectedResource of expectedResources)
      if (expectedResource.shared)
        outcomes.push(createOutcome(provider, expectedResource, live, classifyMatch(expectedResource, live)));
  }
  for (const expectedResource of absent)
    outcomes.push(createOutcome(provider, expectedResource, null, classifyAbsent(expectedResource, driftInput, true)));
  for (const expectedResource of uncertain)
    outcomes.push(createOutcome(provider, expectedResource, null, classifyAbsent(expectedResource, driftInput, false)));
  return outcomes;
}

function classifyMatch(expectedResource: ExpectedResource, live: LiveResource): Classification {
  const { differences, compared, masked, accepted, unverifiedReasons, unchecked } = compareFields(
    expectedResource,
    live,
  );
  const fields = { compared_fields: compared, unchecked_fields: unchecked };
  const notes: MessageText[] = accepted.map(({ note }) => note);
  for (const field of masked) notes.push(DRIFT_MESSAGES.maskedField({ field }));
  const { pending } = expectedResource.declared;
  if (pending === 'removed') notes.push(DRIFT_MESSAGES.pendingRemoval());
  if (pending === 'not_applied' && !isImported(expectedResource.declared)) notes.push(DRIFT_MESSAGES.notInState());
  if (expectedResource.key === null && !expectedResource.aliases?.length) notes.push(DRIFT_MESSAGES.matchedByName());

  if (unverifiedReasons.length > 0) notes.unshift(...deduplicateMessages(unverifiedReasons.map(({ note }) => note)));

  if (differences.length === 0 && unverifiedReasons[0]) {
    return { verdict: 'unverified', reason: unverifiedReasons[0].reason, likely: 'in_sync', notes, ...fields };
  }
  if (differences.length === 0) {
    return { verdict: 'in_sync', reason: accepted[0]?.reason ?? 'fields_agree', notes, ...fields };
  }
  const severity = getHighestSeverity(differences.map((difference) => difference.severity));
  notes.push(...(live.caveats ?? []));
  return { verdict: 'changed', reason: 'fields_differ', severity, notes, differences, ...fields };
}

function classifyOwnership(
  owner: ExpectedResource,
  exclusiveOwners: ExpectedResource[],
  live: LiveResource,
): Classification {
  const classification = classifyMatch(owner, live);
  if (exclusiveOwners.length === 1) return classification;
  const otherOwnerNotes = exclusiveOwners
    .filter((expectedResource) => expectedResource !== owner)
    .map(({ declared }) => {
      const { address, stateFile } = declared;
      const resource = stateFile
        ? DRIFT_MESSAGES.addressInState({ address, file: stateFile })
        : describeDeclaration(declared);
      return DRIFT_MESSAGES.otherOwner({ resource });
    });
  const notes = [...otherOwnerNotes, ...(classification.notes ?? [])];
  if (exclusiveOwners.filter(({ declared }) => declared.state).length > 1) {
    const severity = getHighestSeverity(['medium', classification.severity ?? 'none']);
    return { ...classification, verdict: 'changed', reason: 'owned_twice', severity, notes };
  }
  // A single state determines the owner. From source alone the roots may be alternatives, and either could be the owner.
  if (owner.declared.state) return { ...classification, notes };
  return {
    ...classification,
    verdict: 'unverified',
    reason: 'claimed_twice',
    likely: classification.verdict,
    severity: 'low',
    notes,
  };
}

function classifyUndeclared(
  live: LiveResource,
  hasTerraform: boolean,
  findUncertainty: (live: LiveResource) => OwnerUncertainty | null,
): Classification {
  const { verdict, reason, severity, note } = live.defaultVerdict;
  const notes = note === undefined ? [] : [note];
  if (verdict !== 'unmanaged') return { verdict, reason, severity, notes };
  // Without Terraform, being undeclared says nothing. Being open to the public still does.
  if (!hasTerraform)
    return { verdict: 'unverified', reason: 'no_terraform', severity: severity === 'high' ? severity : 'none', notes };
  const uncertainty = findUncertainty(live);
  notes.push(...(live.caveats ?? []));
  if (!uncertainty) return { verdict, reason, severity, notes };
  return {
    verdict: 'unverified',
    reason: uncertainty.reason,
    likely: 'unmanaged',
    severity,
    notes: [uncertainty.note, ...notes],
    blocker: uncertainty.blocker,
  };
}

function classifyAbsent(
  expectedResource: ExpectedResource,
  driftInput: DriftInput,
  isIdentified: boolean,
): Classification {
  if (!driftInput.captured) {
    return {
      verdict: 'unverified',
      reason: 'not_captured',
      notes: [DRIFT_MESSAGES.notCaptured({ title: SOURCE_TITLES[driftInput.provider] })],
    };
  }
  const coverage = driftInput.getCoverage(expectedResource);
  if (coverage.status === 'out_of_scope') return { verdict: 'out_of_scope', reason: 'not_asked' };
  if (!isIdentified) {
    const { reason, note } = getIdentityUncertainty(expectedResource);
    return { verdict: 'unverified', reason, notes: [DRIFT_MESSAGES.cannotLookUp({ cause: note })] };
  }
  if (coverage.status === 'gap') return { verdict: 'unverified', reason: coverage.reason, notes: [coverage.note] };

  const { listing } = coverage;
  if (listing && expectedResource.createdAt !== undefined && expectedResource.createdAt > listing.includesUntil) {
    const note = DRIFT_MESSAGES.newerThanCapture({
      createdAt: new Date(expectedResource.createdAt).toISOString(),
      readAt: listing.readAt,
    });
    return { verdict: 'unverified', reason: 'newer_than_capture', notes: [note], evidence: coverage.evidence };
  }
  const { pending, state, assumption } = expectedResource.declared;
  const effectiveAssumption = expectedResource.assumption ?? assumption;
  if (effectiveAssumption)
    return {
      verdict: 'unverified',
      reason: effectiveAssumption.reason,
      likely: 'missing',
      notes: [effectiveAssumption.note],
      evidence: coverage.evidence,
    };
  const missingFields = { verdict: 'missing', evidence: coverage.evidence, notes: coverage.notes } as const;
  if (pending === 'removed') return { ...missingFields, reason: 'state_stale', severity: 'low' };
  if (pending === 'not_applied') return { ...missingFields, reason: 'not_applied', severity: 'low' };
  return {
    ...missingFields,
    reason: state ? 'deleted_outside_terraform' : 'not_found',
    severity: expectedResource.severity,
  };
}

function createOutcome(
  provider: Cloud,
  expectedResource: ExpectedResource | null,
  live: LiveResource | null,
  classification: Classification,
): DriftOutcome {
  const declared = expectedResource?.declared;
  const asKnownString = (part: ExpectedResource['scope'] | undefined): string | null =>
    typeof part === 'string' ? part : null;
  const importable = classification.verdict === 'unmanaged' || classification.likely === 'unmanaged';
  const finding: Finding = {
    id: `${provider}:${live?.key ?? expectedResource?.key ?? `terraform:${declared?.address}`}`,
    provider,
    scope: live ? live.scope : asKnownString(expectedResource?.scope),
    location: live ? live.location : asKnownString(expectedResource?.location),
    type: declared?.type ?? live?.type ?? '',
    name: live?.name ?? String(expectedResource?.name),
    verdict: classification.verdict,
    reason: classification.reason,
    severity: classification.severity ?? 'none',
    likely: classification.likely ?? null,
    ...withMessages({ notes: (classification.notes ?? []).concat(declared?.notes ?? []) }),
    address: declared?.address ?? null,
    declared_at: declared?.declaredAt ?? null,
    state_file: declared?.stateFile ?? null,
    differences: classification.differences ?? [],
    compared_fields: sortUniqueStrings(classification.compared_fields ?? []),
    unchecked_fields: classification.unchecked_fields ?? [],
    monthly_cost: null,
    evidence: live?.evidence ?? classification.evidence ?? null,
    import_id: importable ? (live?.importId ?? null) : null,
  };
  return { finding, expectedResource, live, blocker: classification.blocker };
}
