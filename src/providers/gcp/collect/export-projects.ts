import { createWarning, type Diagnostic, UsageError } from '../../../model/diagnostic.ts';
import type { JsonObject } from '../../../model/json.ts';
import type { Message } from '../../../model/message.ts';
import { formatCount, formatTruncatedList } from '../../../text/format.ts';
import { getAssetProjects, getCompleteAssetData } from '../allowlist/names.ts';
import { isProjectNumber, type ScopedProject } from '../allowlist/projects.ts';
import { GCP_COLLECT_MESSAGES } from './messages.ts';
import { ProjectRegistry, parseProjectAsset } from './projects.ts';

/** Works out which projects an export holds, and which id goes with which number, as its assets go by. */
export class ExportProjects {
  private readonly registry = new ProjectRegistry();
  private unassignedAssetCount = 0;
  private readonly requestedProjects: string[];

  /** `requestedProjects` narrows the export to these projects, when there are any. */
  constructor(requestedProjects: string[]) {
    this.requestedProjects = requestedProjects;
  }

  /** Notes an asset's project. False when it is known to be one that was not requested, or to lie above projects. */
  acceptAsset(asset: JsonObject): boolean {
    const [assetType, name] = [String(asset.assetType), String(asset.name)];
    const projectNames = getAssetProjects(asset);
    const projectDetails = parseProjectAsset(assetType, name, getCompleteAssetData(asset));
    const number = projectNames.find(isProjectNumber) ?? null;
    const id = projectNames.find((each) => !isProjectNumber(each)) ?? number;
    if (id === null) {
      const isAboveProjectLevel =
        /\/(?:folders|organizations|billingAccounts|accessPolicies)\//.test(name) || Boolean(asset.ancestors);
      if (!isAboveProjectLevel) this.unassignedAssetCount += 1;
      return !isAboveProjectLevel;
    }
    const project = this.registry.add({ id, number, state: null, ...projectDetails, within: [] });
    return (
      this.isRequested(project) ||
      isProjectNumber(project.id) ||
      (project.number === null && this.requestedProjects.some(isProjectNumber))
    );
  }

  /**
   * The projects to report on. `singleProjectId` is set when every asset belongs to that one, and `unverifiedReason` when some assets could
   * not be tied to a project, so that the export proves nothing absent.
   */
  resolveProjects(report: (diagnostic: Diagnostic) => void): {
    projects: ScopedProject[];
    absent: string[];
    singleProjectId: string | null;
    unverifiedReason: Message | null;
  } {
    const exportedProjects = this.mergeIdAndNumber(this.registry.listProjects());
    const projects = exportedProjects.filter((project) => this.isRequested(project));
    const absent = this.requestedProjects.filter(
      (name) => !exportedProjects.some(({ id, number }) => name === id || name === number),
    );
    if (projects.length === 0) {
      const ids = exportedProjects.map(({ id }) => id);
      const hint = ids.length > 0 ? `It holds: ${formatTruncatedList(ids, 10)}.` : 'Name its project with --project.';
      throw new UsageError(
        `The export holds nothing of ${this.requestedProjects.length > 0 ? formatTruncatedList(this.requestedProjects) : 'any project'}. ${hint}`,
      );
    }
    if (absent.length > 0) report(createWarning(`The export holds nothing of ${formatTruncatedList(absent)}.`));

    const numberOnlyProjects = exportedProjects.filter(({ id }) => isProjectNumber(id)).map(({ id }) => id);
    if (numberOnlyProjects.length > 0) {
      const advice =
        'Export the type cloudresourcemanager.googleapis.com/Project too, or name a lone one with --project.';
      report(
        createWarning(
          `The export knows ${formatCount(numberOnlyProjects.length, 'project')} by number alone: ${formatTruncatedList(numberOnlyProjects)}. ${advice}`,
        ),
      );
    }
    const singleProjectId = exportedProjects.length === 1 ? (exportedProjects[0]?.id ?? null) : null;
    const ambiguous = numberOnlyProjects.length > 0 && projects.some(({ number }) => number === null);
    const unverifiedReason =
      singleProjectId === null && (this.unassignedAssetCount > 0 || ambiguous)
        ? GCP_COLLECT_MESSAGES.exportAssetsUnassigned()
        : null;
    return { projects, absent, singleProjectId, unverifiedReason };
  }

  private isRequested({ id, number }: ScopedProject): boolean {
    return (
      this.requestedProjects.length === 0 ||
      this.requestedProjects.includes(id) ||
      this.requestedProjects.includes(number ?? id)
    );
  }

  /** An export of one project may never give its id and its number together. */
  private mergeIdAndNumber(exportedProjects: ScopedProject[]): ScopedProject[] {
    const [singleRequestedProject] = this.requestedProjects.length === 1 ? this.requestedProjects : [];
    const ids = exportedProjects.map(({ id }) => id).filter((id) => !isProjectNumber(id));
    const numbers = exportedProjects.flatMap(({ number }) => number ?? []);
    if (ids.length > 1 || numbers.length > 1) return exportedProjects;
    const requestedId =
      singleRequestedProject !== undefined && !isProjectNumber(singleRequestedProject)
        ? singleRequestedProject
        : undefined;
    const id = ids[0] ?? requestedId ?? numbers[0] ?? singleRequestedProject;
    const state = exportedProjects.find((project) => project.state)?.state ?? null;
    return id === undefined ? [] : [{ id, number: numbers[0] ?? null, state, within: [] }];
  }
}
