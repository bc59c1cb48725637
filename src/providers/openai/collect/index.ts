import type { Call } from '../../../allowlist/calls.ts';
import type {
  CapturePlan,
  CaptureScope,
  CaptureSession,
  ConnectContext,
  ListingRequest,
  Pager,
  PlanContext,
} from '../../../collect/collector.ts';
import { resolveDayWindow } from '../../../collect/spend-window.ts';
import { countWindowDays, type DateWindow, describeWindow } from '../../../model/calendar.ts';
import { createWarning, StocktakeError, UsageError } from '../../../model/diagnostic.ts';
import type { Json } from '../../../model/json.ts';
import { WILDCARD } from '../../../model/manifest.ts';
import { asArray, asObject, asText, isObject, sortUniqueStrings } from '../../../model/values.ts';
import { formatCount, formatTruncatedList } from '../../../text/format.ts';
import { createOpenaiClient, type OpenaiClient } from './client.ts';
import { OPENAI_COLLECT_MESSAGES } from './messages.ts';

const PROJECTS_CALL = 'projects.list';
const KEY_COSTS_CALL = 'costs.by_key';

/** Project ids travel in the query, and a URL has a length limit. */
const MAX_PROJECTS = 100;

interface UsageRequest {
  window: DateWindow;
  projects: string[];
  calls: Call[];
}

export async function planOpenai(scope: CaptureScope, { allowlist, clock }: PlanContext): Promise<CapturePlan> {
  const { isTruncated, ...window } = resolveDayWindow(scope, clock.now());
  const projects = sortUniqueStrings(scope.openaiProjects ?? []);
  if (projects.some((id) => !/^[\w-]{1,100}$/.test(id) || id.startsWith('sk-'))) {
    throw new UsageError('--openai-project takes a project id such as proj_abc123, not a name or a key.');
  }
  checkProjectCount(projects);
  const calls = [...allowlist.calls.values()].filter(
    ({ id }) => id !== PROJECTS_CALL && (id !== KEY_COSTS_CALL || scope.openaiKeyCosts),
  );
  const dayCount = countWindowDays(window);
  const formatPageCount = ({ fixed_query }: Call): string =>
    formatCount(Math.ceil(dayCount / Number(fixed_query.limit)), 'page');

  return {
    provider: 'openai',
    scope: [
      projects.length > 0 ? `Projects ${projects.join(', ')}` : 'Every project of the organisation that the key is for',
      `${describeWindow(window)} in UTC (${formatCount(dayCount, 'day')})`,
    ],
    asked: { projects, ...window, key_costs: scope.openaiKeyCosts ?? false },
    contents: scope.openaiKeyCosts ? { [KEY_COSTS_CALL]: 0 } : {},
    period: window,
    topics: ['spend'],
    calls: [
      { id: PROJECTS_CALL, times: 'once for each 100 projects' },
      ...calls.map((call) => ({ id: call.id, times: formatPageCount(call) })),
    ],
    credentials: 'OPENAI_ADMIN_KEY, else a hidden prompt. The key stays in memory.',
    notes: [
      ...(isTruncated ? ['Today is partial, so the window ends at midnight UTC.'] : []),
      ...(scope.openaiKeyCosts ? ['The ids of API keys are kept too (--openai-key-costs), never the keys.'] : []),
    ],
    async connect(context) {
      const client = await createOpenaiClient(await getAdminKey(context), context.transport);
      // The usage endpoints allow as few as ten requests a minute, so calls go one at a time.
      return {
        client,
        concurrency: 1,
        collect: (session) => collectUsage(session, client, { window, projects, calls }, context),
      };
    },
  };
}

async function getAdminKey({ env, prompter }: ConnectContext): Promise<string> {
  const key = env.OPENAI_ADMIN_KEY?.trim() || (await prompter?.secret('OpenAI admin key'))?.trim();
  if (!key) {
    const hint = env.OPENAI_API_KEY ? ' OPENAI_API_KEY is not used: a project key cannot read costs.' : '';
    throw new StocktakeError(
      `No OpenAI admin key. Create one with the scope api.usage.read at https://platform.openai.com/settings/organization/admin-keys and set OPENAI_ADMIN_KEY.${hint}`,
    );
  }
  if (!/^[\x21-\x7e]+$/.test(key)) {
    throw new StocktakeError('The OpenAI admin key holds a space or a character that no key has. Copy it again.');
  }
  return key;
}

async function collectUsage(
  session: CaptureSession,
  client: OpenaiClient,
  request: UsageRequest,
  context: ConnectContext,
): Promise<void> {
  const projectNamesById = new Map<string, string>();
  const projectsCapture = await session.capture({
    call: PROJECTS_CALL,
    covers: { kinds: [], scope: WILDCARD },
    pager: createCursorPager('last_id', 'after'),
    // Names are optional, and need a scope that a key made for usage need not have.
    expected: ['denied'],
    filterPage: (page) => (request.projects.length > 0 ? filterProjects(page, request.projects) : page),
    onPage(page) {
      for (const { id, name } of asArray(asObject(page).data).map(asObject)) {
        if (typeof id === 'string') projectNamesById.set(id, asText(name) ?? id);
      }
    },
  });
  const unknownProjects =
    projectsCapture.status === 'ok' ? request.projects.filter((id) => !projectNamesById.has(id)) : [];
  if (unknownProjects.length > 0) {
    context.report(
      createWarning(`The organisation has no project ${formatTruncatedList(unknownProjects)}. Check --openai-project.`),
    );
  }

  const toScope = (projects: string[]): string[] => (projects.length > 0 ? projects : [WILDCARD]);
  const resumedSource = session.begin({
    account: client.getOrganization(),
    scope: toScope(request.projects),
    method: 'admin_api',
  });
  let projects = resumedSource?.scope.filter((id) => id !== WILDCARD) ?? request.projects;
  if (!resumedSource && projects.length === 0 && !session.stopped)
    projects = await promptForProjects(projectNamesById, context);
  session.updateSource({ scope: toScope(projects) });

  for (const call of request.calls) await session.capture(buildBucketListing(call, request.window, projects));
}

/** No projects means all of them, including spend that belongs to none. */
async function promptForProjects(
  projectNamesById: Map<string, string>,
  { prompter }: ConnectContext,
): Promise<string[]> {
  if (!prompter || projectNamesById.size < 2) return [];
  if (await prompter.confirm(`Capture all ${formatCount(projectNamesById.size, 'OpenAI project')}?`)) return [];
  const choices = [...projectNamesById].map(([value, name]) => ({ value, label: `${name} (${value})` }));
  const selectedProjects = await prompter.chooseMany('Which projects? Choosing none captures all.', choices);
  return selectedProjects.length === projectNamesById.size
    ? []
    : checkProjectCount(sortUniqueStrings(selectedProjects));
}

function checkProjectCount(projects: string[]): string[] {
  if (projects.length <= MAX_PROJECTS) return projects;
  throw new UsageError(`At most ${MAX_PROJECTS} OpenAI projects can be named. Name none to capture them all.`);
}

function filterProjects(page: Json, ids: string[]): Json {
  const data = asArray(asObject(page).data).filter((project) => ids.includes(String(asObject(project).id)));
  return { data };
}

function buildBucketListing(call: Call, { since, until }: DateWindow, projects: string[]): ListingRequest {
  const toEpochSeconds = (day: string): string => String(Date.parse(day) / 1000);
  const query = {
    start_time: toEpochSeconds(since),
    end_time: toEpochSeconds(until),
    'group_by[]': asArray(call.hints.group_by).map(String),
    'project_ids[]': projects,
  };
  return {
    call: call.id,
    params: { query },
    covers: { kinds: [call.id], scope: WILDCARD },
    pager: createCursorPager('next_page', 'page'),
    // Some organisations and periods cannot be grouped by key, and the totals do not rest on it.
    expected: call.id === KEY_COSTS_CALL ? ['rejected'] : [],
    inspect(page) {
      const { data } = asObject(page);
      const isWellFormed =
        Array.isArray(data) && data.every((bucket) => isObject(bucket) && Array.isArray(bucket.results));
      return isWellFormed ? {} : { incomplete: OPENAI_COLLECT_MESSAGES.malformedPage() };
    },
  };
}

/** The client returns one page whatever `has_more` says, so the session follows the cursor. */
function createCursorPager(field: string, queryKey: string): Pager {
  return {
    getPageParams: (params, cursor) => ({ ...params, query: { ...params.query, [queryKey]: cursor } }),
    getNextCursor(page) {
      const { has_more: hasMore, [field]: cursor } = asObject(page);
      if (hasMore !== true) return null;
      return asText(cursor) ?? { pagingError: OPENAI_COLLECT_MESSAGES.cursorMissing({ field }) };
    },
  };
}
