import type { EvidenceItem } from '../../model/evidence.ts';
import { asObject, asText } from '../../model/values.ts';
import { readWorkspaceSource } from '../../workspace/source-file.ts';
import { readFrontMatter } from '../markdown.ts';
import type { Repository } from '../repository.ts';
import { getClaimKey, parseReportItems } from './format.ts';
import {
  getFileFingerprint,
  isIndirectEvidence,
  readFingerprints,
  requireReport,
  resolveCitedFile,
  SESSION_REPORT_PATH,
} from './session.ts';

export interface ReportCheck {
  report: string;
  /** No fact is invalidated, and no assumption is unconfirmed. */
  ok: boolean;
  verified: number;
  /** Previously verified facts that must be read again. */
  voided: (EvidenceItem & { reason: string })[];
  /** Assumed or low-trust items that no valid verified item confirms. */
  unconfirmed: EvidenceItem[];
  /** Items under Verified that cite no file that could be checked. */
  unproven: EvidenceItem[];
  gaps: EvidenceItem[];
}

export function checkReport(repository: Repository): ReportCheck {
  const { root, head } = repository;
  const report = requireReport(root);
  const frontMatterValues = readFrontMatter(report) ?? {};
  const fingerprints = readFingerprints(root);
  const items = parseReportItems(report.split('\n')).map(({ item }) => item);

  const getInvalidationReason = (item: EvidenceItem): string | null => {
    const readRecord = fingerprints.get(getClaimKey(item));
    const recordedHead = asText(readRecord?.head ?? frontMatterValues.head) ?? 'unknown';
    // Git lengthens a short SHA as a repository grows.
    if (!head.startsWith(recordedHead) && !recordedHead.startsWith(head))
      return `HEAD moved from ${recordedHead} to ${head}`;
    const recordedFingerprints = asObject(readRecord?.files);
    for (const file of new Set(
      [...Object.keys(recordedFingerprints), resolveCitedFile(repository, item.source) ?? []].flat(),
    )) {
      const fingerprint = getFileFingerprint(root, file);
      if (fingerprint === null) return `${file} does not exist`;
      const observedAtMs = Date.parse(item.observed_at ?? asText(frontMatterValues.generated_at) ?? '');
      const hasChanged = Object.hasOwn(recordedFingerprints, file)
        ? recordedFingerprints[file] !== fingerprint
        : Number.parseFloat(fingerprint) > observedAtMs + 1000;
      if (hasChanged) return `${file} ${fingerprint.startsWith('folder') ? 'gained or lost a file' : 'changed'}`;
    }
    const [file, line] = [resolveCitedFile(repository, item.source), Number(/:(\d+)$/.exec(item.source ?? '')?.[1])];
    const citedSource = file !== null && line > 1 ? readWorkspaceSource(root, file) : null;
    return citedSource && 'text' in citedSource && citedSource.text.split('\n').length < line
      ? `${file} has no line ${line}`
      : null;
  };

  // The report is an editable text file, so Verified may contain an item that `add` would have rejected.
  const isAssumed = (item: EvidenceItem): boolean =>
    item.bucket === 'assumed' || (item.bucket === 'verified' && isIndirectEvidence(repository, item));
  const checkedItems = items
    .filter((item) => item.bucket === 'verified' && !isAssumed(item))
    .map((item) => ({ item, reason: getInvalidationReason(item) }));
  const validItems = checkedItems.flatMap(({ item, reason }) => (reason === null ? [item] : []));
  const confirmed = new Set(validItems.filter(({ source }) => source).map(getClaimKey));
  const voided = checkedItems.flatMap(({ item, reason }) => (reason === null ? [] : [{ ...item, reason }]));
  const unconfirmed = items.filter((item) => isAssumed(item) && !confirmed.has(getClaimKey(item)));
  return {
    report: SESSION_REPORT_PATH,
    ok: voided.length === 0 && unconfirmed.length === 0,
    verified: validItems.length,
    voided,
    unconfirmed,
    unproven: validItems.filter(({ source }) => resolveCitedFile(repository, source) === null),
    gaps: items.filter(({ bucket }) => bucket === 'gaps'),
  };
}
