import type { CaptureScope, PlanContext } from '../../../collect/collector.ts';
import { UsageError } from '../../../model/diagnostic.ts';
import { sortUniqueStrings } from '../../../model/values.ts';

export interface GcpScope {
  /** Ids or numbers. */
  projects: string[];
  /** `folders/N` and `organizations/N`. */
  containers: string[];
  /** Where the projects came from, when no flag named them. */
  origin: string | null;
}

/** A number, or an id, which an old project prefixes with its domain. */
const PROJECT_PATTERN = /^(?:\d{1,20}|(?:[a-z0-9.-]{1,100}:)?[a-z][a-z0-9-]{0,62})$/;

/** A wrong value is not repeated: it may be a credential that was pasted in the wrong place. */
export function validateProject(text: string, source: string): string {
  const project = text.trim().replace(/^projects\//, '');
  if (PROJECT_PATTERN.test(project)) return project;
  throw new UsageError(
    `${source} is not a project id or number. An id has lower-case letters, digits and hyphens; see: gcloud projects list`,
  );
}

function validateContainer(text: string, collection: string, flag: string): string {
  const number = text.trim().replace(`${collection}/`, '');
  if (/^\d{1,20}$/.test(number)) return `${collection}/${number}`;
  throw new UsageError(`${flag} takes a number, such as 123456789012, and not a name.`);
}

/** The flags, else the projects that Terraform names, else GOOGLE_CLOUD_PROJECT, else the user's answer. */
export async function resolveGcpScope(flags: CaptureScope, context: PlanContext): Promise<GcpScope> {
  const containers = sortUniqueStrings([
    ...(flags.folders ?? []).map((folder) => validateContainer(folder, 'folders', '--folder')),
    ...(flags.organizations ?? []).map((each) => validateContainer(each, 'organizations', '--organization')),
  ]);
  const buildScope = (projects: string[], source: string, origin: string | null): GcpScope => ({
    projects: [...new Set(projects.map((project) => validateProject(project, source)))],
    containers,
    origin,
  });
  if (flags.projects?.length || containers.length > 0) return buildScope(flags.projects ?? [], '--project', null);

  // A placeholder such as "<PROJECT>" in Terraform is no mistake of the command line.
  const declared = (await context.getDeclaredScopes()).filter((project) => PROJECT_PATTERN.test(project));
  if (declared.length > 0) return buildScope(declared, 'Terraform', 'named in Terraform');
  const variable = context.env.GOOGLE_CLOUD_PROJECT;
  if (variable) return buildScope([variable], 'GOOGLE_CLOUD_PROJECT', 'from GOOGLE_CLOUD_PROJECT');
  const answer = await context.prompter?.input('Which Google Cloud project? Give its id, or several with commas.');
  if (answer?.trim()) return buildScope(answer.split(/[\s,]+/).filter(Boolean), 'That answer', null);
  throw new UsageError(
    'No Google Cloud project was named. Give --project, --folder or --organization, or set GOOGLE_CLOUD_PROJECT.',
  );
}
