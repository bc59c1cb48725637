import type { CapturePlan, Collector } from '../../../collect/collector.ts';
import { UsageError } from '../../../model/diagnostic.ts';
import { WILDCARD } from '../../../model/manifest.ts';
import { formatCount, formatTruncatedList } from '../../../text/format.ts';
import { getServiceLists, type ServiceList } from '../allowlist/lists.ts';
import { collectInventory } from './collect-inventory.ts';
import { connectGcp, describeGcpCredentials } from './connect.ts';
import { ProjectRegistry } from './projects.ts';
import { type GcpScope, resolveGcpScope } from './scope.ts';
import { planGcpSpend } from './spend.ts';

/** The calls are spread over many hosts, and the tightest quota, the asset list's, is met by backing off. */
export const GCP_CONCURRENCY = 8;

export const planGcp: Collector = async (flags, planContext) => {
  const spend = planGcpSpend(flags, planContext);
  if (flags.spendOnly && !spend) {
    throw new UsageError('--spend-only needs --billing-table: Google Cloud reports spend through its billing export.');
  }
  const credentials = describeGcpCredentials(flags);
  const scope = flags.spendOnly ? null : await resolveGcpScope(flags, planContext);
  const lists = getServiceLists(planContext.allowlist);

  return {
    provider: 'gcp',
    scope: [
      ...(scope ? describeScope(scope) : []),
      ...(spend?.scope ?? []),
      ...(flags.quotaProject
        ? [`Quota is drawn from ${flags.quotaProject}; a service that refuses that is asked without it`]
        : []),
    ],
    asked: { ...(scope && { projects: scope.projects.toSorted(), containers: scope.containers }), ...spend?.asked },
    topics: [...(scope ? (['inventory'] as const) : []), ...(spend ? (['spend'] as const) : [])],
    calls: [...(scope ? planInventoryCalls(scope, lists) : []), ...(spend?.calls ?? [])],
    contents: spend?.contents,
    period: spend?.period,
    credentials,
    notes: spend?.notes ?? [],
    async connect(context) {
      const registry = new ProjectRegistry();
      const getProjectId = (project: string): string | undefined => registry.find(project)?.id;
      const { client, account } = await connectGcp(flags, context, scope ? { projectId: getProjectId } : undefined);
      return {
        client,
        concurrency: GCP_CONCURRENCY,
        async collect(session) {
          if (scope) await collectInventory({ session, context, registry, lists }, scope, account);
          else session.begin({ account, scope: [WILDCARD], method: 'billing_export' });
          await spend?.collect(session, context);
        },
      };
    },
  };
};

function describeScope({ projects, containers, origin }: GcpScope): string[] {
  const projectLabel = projects.length === 1 ? 'Project' : `${formatCount(projects.length, 'project')}:`;
  return [
    ...(projects.length > 0
      ? [`${projectLabel} ${formatTruncatedList(projects, 50)}${origin ? ` (${origin})` : ''}`]
      : []),
    ...containers.map((container) => `Every project under ${container}`),
  ];
}

function planInventoryCalls({ containers }: GcpScope, lists: ServiceList[]): CapturePlan['calls'] {
  const fallbackCondition = ', if the asset inventory cannot be listed';
  const perScope = containers.length > 0 ? 'per project, folder or organisation given' : 'per project';
  const calls = new Map([['project.get', 'per project']]);
  if (containers.length > 0) {
    calls.set('asset.projects', 'per folder or organisation given');
    for (const id of ['project.list', 'folder.list']) calls.set(id, `per folder${fallbackCondition}`);
  }
  calls.set('project.billing', 'per project');
  for (const id of ['asset.list', 'asset.policies', 'asset.count']) calls.set(id, perScope);
  calls.set('asset.search', perScope + fallbackCondition);
  for (const { call, use, locations, parent, whole_if } of lists) {
    const condition = use === 'fallback' ? fallbackCondition : '';
    for (const prerequisiteCall of [locations, whole_if])
      if (prerequisiteCall) calls.set(prerequisiteCall, `per project${condition}`);
    const callScope = locations ? 'project and location' : 'project';
    calls.set(call.id, `per ${parent ? 'resource' : callScope}${condition}`);
  }
  return [...calls].map(([id, frequency]) => ({ id, times: frequency }));
}
