import { compareText, sortUniqueStrings } from '../../src/model/values.ts';
import { GRANT_RULES } from '../../src/providers/gcp/drift/iam/rules.ts';
import { GCP_PLATFORM_RULES } from '../../src/providers/gcp/drift/platform/index.ts';
import { GCP_TERRAFORM_TYPES, IAM_TYPES } from '../../src/providers/gcp/resources/registry.ts';

const formatCode = (text: string): string => `\`${text}\``;

function formatTable(headers: string[], rows: string[][]): string {
  return [headers, headers.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

function buildSections(): Record<string, string> {
  const parents = sortUniqueStrings([...IAM_TYPES.values()].map(({ prefix }) => prefix));
  const types = [...GCP_TERRAFORM_TYPES.values()].sort((a, b) => compareText(a.type, b.type));
  return {
    count: `${types.length + parents.length} Terraform types are matched: ${types.length} resource types, and IAM on ${parents.length} parents.`,
    types: formatTable(
      ['`google_` type', 'Asset type', 'Compared'],
      types.map(({ type, kind, fields }) => [
        formatCode(type.replace('google_', '')),
        kind.assetType.replace('.googleapis.com', ''),
        fields
          .map(({ field, severity }) => (severity === 'high' ? `**${formatCode(field)}**` : formatCode(field)))
          .join(', ') || 'existence',
      ]),
    ),
    parents: `${parents.map(formatCode).join(', ')}.`,
    rules: formatTable(
      ['`reason`', 'Recognises'],
      GCP_PLATFORM_RULES.map(({ reason, summary }) => [formatCode(reason), summary]),
    ),
    grants: formatTable(
      ['`reason`', 'Recognises'],
      GRANT_RULES.map(({ reason, summary }) => [formatCode(reason), summary]),
    ),
  };
}

/** The page with each `<!-- generated: name -->` section written from the kinds. */
export function insertGeneratedTables(page: string): string {
  const sectionsByName = buildSections();
  return page.replace(
    /(<!-- generated: (\w+) -->\n)[\s\S]*?(<!-- end -->)/g,
    (_, start, name, end) => `${start}${sectionsByName[name]}\n${end}`,
  );
}
