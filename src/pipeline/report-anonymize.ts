import { loadAllowlist } from '../allowlist/calls.ts';
import { loadTerraformAllowlist } from '../allowlist/terraform.ts';
import { PROVIDERS } from '../model/provider.ts';
import { PROVIDER_PRESENTERS } from '../providers/registry.ts';
import { replaceIdentifiers } from '../report/anonymize/index.ts';
import type { Report } from '../report/report.ts';
import type { MessageTemplates } from '../text/message-templates.ts';

/** The allowlists ship with the tool, so the types, attributes and API paths in them identify no user. */
export async function anonymizeReport(report: Report, templates: MessageTemplates): Promise<Report> {
  const { lists } = loadTerraformAllowlist();
  const calls = PROVIDERS.flatMap((provider) => [...loadAllowlist(provider).calls.values()]);
  const providers = await Promise.all(
    PROVIDER_PRESENTERS.map(async ({ provider, scopeNoun, loadPublicNames }) => ({
      provider,
      scopeNoun,
      ...(await loadPublicNames()),
    })),
  );
  return replaceIdentifiers(report, {
    templates,
    providers,
    resourceTypes: Object.keys(lists),
    attributes: Object.values(lists)
      .flat()
      .flatMap((field) => field.match(/\w+/g) ?? []),
    pathWords: calls.flatMap(({ path }) => path.split(/[/:]/).filter((part) => !part.includes('{'))),
  });
}
