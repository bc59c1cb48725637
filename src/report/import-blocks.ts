import type { Finding } from '../model/drift-report.ts';
import { compareText } from '../model/values.ts';
import { formatCount } from '../text/format.ts';
import { getReportHeadline, hasComparedResources } from './overview.ts';
import type { Report } from './report.ts';
import { escapeControlCharacters } from './terminal/style.ts';

const MAX_LABEL_LENGTH = 64;
const RESOURCE_TYPE = /^[a-z][a-z0-9_]*$/;

/** An `import` block for each unmanaged resource that has an import id. No address repeats, or is declared already. */
export function buildImportBlocks(findings: readonly Finding[]): Map<Finding, string> {
  const usedAddresses = new Set(
    findings.flatMap(({ address }) => address?.replace(/^.*?::/, '').replace(/\[.*$/s, '') ?? []),
  );
  const suffixByAddress = new Map<string, number>();
  const blocks = new Map<Finding, string>();

  for (const finding of findings.filter(({ verdict }) => verdict === 'unmanaged').sort(compareByScope)) {
    const { type, name, scope, location, import_id: id } = finding;
    if (id === null || !RESOURCE_TYPE.test(type)) continue;
    const baseAddress = `${type}.${toTerraformLabel(name)}`;
    const qualifiedAddresses = [scope, location].flatMap((part) =>
      part === null ? [] : `${baseAddress}_${toTerraformLabel(part)}`,
    );
    let address = [baseAddress, ...qualifiedAddresses].find((candidate) => !usedAddresses.has(candidate));
    while (address === undefined || usedAddresses.has(address)) {
      const suffix = (suffixByAddress.get(baseAddress) ?? 1) + 1;
      suffixByAddress.set(baseAddress, suffix);
      address = `${baseAddress}_${suffix}`;
    }
    usedAddresses.add(address);
    blocks.set(finding, `import {\n  to = ${address}\n  id = ${quoteHclString(id)}\n}`);
  }
  return blocks;
}

export function renderImports(report: Report): string {
  const findings = report.drift?.resources ?? [];
  const blocks = buildImportBlocks(findings);
  const findingsWithoutImportId = findings
    .filter((finding) => finding.verdict === 'unmanaged' && !blocks.has(finding))
    .sort(compareByScope);
  const unverifiedCount = findings.filter(({ likely }) => likely === 'unmanaged').length;
  const { title, remark } = getReportHeadline(report);

  const headerLines = [
    hasComparedResources(report)
      ? `Import blocks for ${formatCount(blocks.size, 'unmanaged resource')}.`
      : `${title}. ${remark}`,
    blocks.size > 0 && 'Keep those that you want to manage, then run: terraform plan -generate-config-out=imported.tf',
    unverifiedCount > 0 &&
      `Left out: ${formatCount(unverifiedCount, 'unverified resource')} that Terraform may own already.`,
    report.anonymized && 'The ids are anonymized, so these blocks cannot be applied.',
    ...findingsWithoutImportId.map(
      ({ type, name, scope }) => `No import id is known for ${type} ${name}${scope ? ` in ${scope}` : ''}.`,
    ),
  ];
  const comments = headerLines.flatMap((line) => (line ? `# ${escapeControlCharacters(line)}` : []));
  return `${[comments.join('\n'), ...blocks.values()].join('\n\n')}\n`;
}

function compareByScope(a: Finding, b: Finding): number {
  return (
    compareText(a.provider, b.provider) ||
    compareText(a.scope ?? '', b.scope ?? '') ||
    compareText(a.type, b.type) ||
    compareText(a.id, b.id)
  );
}

function toTerraformLabel(name: string): string {
  const slug = name
    .normalize('NFKD')
    .toLowerCase()
    .replace(/\p{M}|^roles\/|@\S*\.gserviceaccount\.com/gu, '')
    .replace(/[^a-z0-9]+/g, '_')
    .slice(0, MAX_LABEL_LENGTH)
    .replace(/^_|_$/g, '');
  return /^[a-z]/.test(slug) ? slug : `resource${slug && `_${slug}`}`;
}

/** `${` and `%{` would start a template, which can call functions such as `file`. */
function quoteHclString(text: string): string {
  const escaped = escapeControlCharacters(text.replace(/["\\]/g, '\\$&'));
  // After another `$` or `%`, doubling is read wrongly, so the brace is written as an escape instead.
  return `"${escaped.replace(/([$%]?)([$%])\{/g, (_, before, sign) => (before ? `${before}${sign}\\u007b` : `${sign}${sign}{`))}"`;
}
