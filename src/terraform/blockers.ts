import { CONFIG_FILE } from '../model/config.ts';
import type { Blocker } from '../model/declared.ts';
import { createNotice, createWarning } from '../model/diagnostic.ts';
import type { Message, MessageText } from '../model/message.ts';
import type { Cloud } from '../model/provider.ts';
import { COMMON_MESSAGES } from '../text/message-templates.ts';
import { UnreadableFile } from '../text/read.ts';
import {
  type BlockerBounds,
  getAbsentModuleBounds,
  getDeclaredIdentity,
  getIdentityBounds,
  getModuleBounds,
  listModuleClouds,
  UNBOUNDED,
} from './bounds.ts';
import type { ModuleParseFailure } from './config/module.ts';
import { buildRecordedState, buildSecretIndex } from './evaluate.ts';
import { getPathKind } from './files.ts';
import { getHclLocation } from './hcl/syntax.ts';
import { findTypeHints } from './hints.ts';
import type { RootEvaluation } from './instance/walk.ts';
import { TERRAFORM_MESSAGES } from './messages.ts';
import { findBackendProvider, getBackendType, getRootBackend, hasRemoteState } from './roots/local.ts';
import {
  type AnalysisContext,
  createEmptyRoot,
  type RootConfiguration,
  type StateSource,
  type TerragruntUnit,
} from './roots/root.ts';
import { UnusableStateError } from './state/index.ts';
import { retainAttributes } from './state/retention.ts';
import type { StateSnapshot } from './state/snapshot.ts';

const NON_RESOURCE_BLOCKS = /^(?:data|variable|output|locals|provider|terraform|moved|import|removed|check|ephemeral)$/;

/** The backend types that Terraform and OpenTofu define. Any other label is the user's text, and is anonymized. */
const BUILTIN_BACKEND_TYPES = /^(?:azurerm|cloud|consul|cos|gcs|http|kubernetes|oci|oss|pg|remote|s3)$/;

/** How a message refers to the root `name`. */
export function describeRootName(name: string): Message {
  return name === '.' ? TERRAFORM_MESSAGES.thisRoot() : TERRAFORM_MESSAGES.namedRoot({ name });
}

function getStackPullCommand(stack: string): Message {
  return /^[\w./:-]+$/.test(stack)
    ? TERRAFORM_MESSAGES.pullCommandForStack({ stack })
    : TERRAFORM_MESSAGES.pullCommandForQuotedStack({ stack: JSON.stringify(stack).slice(1, -1) });
}

/** Collects the inputs of one root that could not be read, each with the bounds of the verdicts that it affects. */
export class BlockerCollector {
  readonly list: Blocker[] = [];
  private readonly seen = new Set<string>();
  private readonly clouds: Cloud[] | null;
  private readonly pullCommand: Message;
  private readonly root: RootConfiguration;
  private readonly shared: AnalysisContext;

  constructor(root: RootConfiguration, shared: AnalysisContext, hasMultipleRoots: boolean) {
    this.root = root;
    this.shared = shared;
    this.clouds = listModuleClouds(root.nodes, shared.providers);
    this.pullCommand = hasMultipleRoots ? getStackPullCommand(root.name) : TERRAFORM_MESSAGES.pullCommand();
  }

  add(reason: string, message: MessageText, advice: MessageText, location: Blocker['at'], bounds: BlockerBounds): void {
    const key = [reason, location?.file, location?.line, bounds.types, bounds.scopes, bounds.names].join('\n');
    if (bounds.clouds?.length === 0 || this.seen.has(key)) return;
    this.seen.add(key);
    this.list.push({ root: this.root.name, reason, message, advice, at: location, ...bounds });
  }

  private addWithWarning(
    reason: string,
    message: MessageText,
    advice: MessageText,
    location: Blocker['at'],
    bounds: BlockerBounds,
  ): void {
    if (bounds.clouds?.length !== 0)
      this.shared.files.report(
        createWarning(COMMON_MESSAGES.sentences({ sentences: [message, advice] }), location ?? undefined),
      );
    this.add(reason, message, advice, location, bounds);
  }

  /**
   * An absent state affects no type when the source was read: the unknown parts of the source have their own blockers.
   */
  private get absentStateBounds(): BlockerBounds {
    const [tree] = this.root.nodes;
    const hasDeclarations = tree && (tree.module.resources.size > 0 || tree.module.calls.size > 0);
    return hasDeclarations ? { clouds: this.clouds, types: [], scopes: null } : UNBOUNDED;
  }

  /** Loads a state or a plan. Reports the failure and returns null when it is unreadable. */
  loadSnapshot(source: StateSource | null): StateSnapshot | null {
    if (!source) return null;
    const { file } = source;
    const loaded = source.load();
    const advice = TERRAFORM_MESSAGES.pullState({ command: this.pullCommand });
    if (loaded instanceof UnreadableFile) {
      const stateError = loaded instanceof UnusableStateError ? loaded : null;
      const location = { file, ...(loaded.line !== undefined && { line: loaded.line }) };
      const message = TERRAFORM_MESSAGES.unreadableFile({
        problem: stateError?.problemMessage ?? TERRAFORM_MESSAGES.readProblem(loaded),
      });
      const remediation = stateError?.getAdvice({ command: this.pullCommand }) ?? advice;
      const bounds = this.absentStateBounds;
      // The warning is reported even when the source uses no supported provider.
      this.shared.files.report(
        createWarning(COMMON_MESSAGES.sentences({ sentences: [message, remediation] }), location),
      );
      this.add(stateError?.reason ?? 'unreadable_state', message, remediation, location, bounds);
      return null;
    }
    if (loaded.skipped > 0) {
      const message = TERRAFORM_MESSAGES.malformedEntries({ count: loaded.skipped });
      this.addWithWarning('unreadable_state', message, advice, { file }, UNBOUNDED);
    }
    return loaded;
  }

  /** A resource in a possibly stale state could still be managed, or could have been re-created manually. */
  reportStaleState(source: StateSource): void {
    const message = hasRemoteState(this.root)
      ? TERRAFORM_MESSAGES.staleLocalState()
      : TERRAFORM_MESSAGES.staleUnassociatedState();
    const tool = this.root.terragrunt ? 'terragrunt' : 'terraform';
    const advice = TERRAFORM_MESSAGES.selectOrPullState({ tool, command: this.pullCommand });
    this.reportUncomparedState('stale_state', message, advice, source);
  }

  /** For a root that has no state at all. */
  reportAbsentState(): void {
    const { root, pullCommand: command } = this;
    const backend = getRootBackend(root);
    if (root.terragrunt) {
      const advice = TERRAFORM_MESSAGES.pullTerragruntState({ command });
      const bounds = root.nodes.length > 0 ? this.absentStateBounds : this.getTerragruntBounds(root.terragrunt);
      this.addWithWarning(
        'terragrunt',
        TERRAFORM_MESSAGES.terragruntNotRun(),
        advice,
        { file: root.terragrunt.file },
        bounds,
      );
    } else if (root.directory !== null && getPathKind(root.directory) === null) {
      const location = { file: this.shared.files.getDisplayPath(root.directory) };
      const message = TERRAFORM_MESSAGES.rootDirectoryMissing({ root: root.name });
      const advice = TERRAFORM_MESSAGES.correctStackRoot({ configFile: CONFIG_FILE });
      this.add('unreadable_source', message, advice, location, UNBOUNDED);
    } else if (backend && hasRemoteState(root)) {
      const type = getBackendType(backend);
      const message = TERRAFORM_MESSAGES.remoteState({
        root: describeRootName(root.name),
        type: BUILTIN_BACKEND_TYPES.test(type)
          ? TERRAFORM_MESSAGES.builtinBackendType({ type })
          : TERRAFORM_MESSAGES.otherBackendType({ type }),
      });
      const provider = findBackendProvider(backend, this.shared)?.cloud;
      const advice = provider
        ? TERRAFORM_MESSAGES.captureOrPipeState({ provider, command })
        : TERRAFORM_MESSAGES.pipeState({ command });
      this.addWithWarning('remote_backend', message, advice, getHclLocation(backend), this.absentStateBounds);
    }
  }

  private getTerragruntBounds({ sourceDirectory, project }: TerragruntUnit): BlockerBounds {
    const bounds = getModuleBounds(sourceDirectory, this.shared);
    const hasProjects = this.shared.providers.some(
      ({ cloud, projects }) => projects && (bounds.clouds?.includes(cloud) ?? true),
    );
    return { ...bounds, scopes: project !== null && hasProjects ? [project] : null };
  }

  /** With a state, absent modules and unparsed blocks give no blocker, since the state records their resources. */
  reportUnavailableSource({ absent, scopes, context }: RootEvaluation): void {
    const { hasState } = context.settings.records;
    for (const { call, module } of absent) {
      const message = TERRAFORM_MESSAGES.moduleUnavailable({
        name: call.block.labels[0] ?? '',
        problem: module.problem,
      });
      const location = getHclLocation(call.block);
      if (hasState) {
        const createDiagnostic = module.reason === 'absent_module' ? createNotice : createWarning;
        this.shared.files.report(
          createDiagnostic(
            COMMON_MESSAGES.sentences({ sentences: [message, TERRAFORM_MESSAGES.moduleReadFromState()] }),
            location,
          ),
        );
      } else {
        const advice = TERRAFORM_MESSAGES.fixOrPullState({ fix: module.fix, command: this.pullCommand });
        this.addWithWarning(module.reason, message, advice, location, getAbsentModuleBounds(call, this.clouds));
      }
    }
    if (hasState) return;
    for (const { parseFailures } of new Set(scopes.map(({ node }) => node.module))) {
      for (const failure of parseFailures) {
        const advice = TERRAFORM_MESSAGES.fixOrPullState({
          fix: TERRAFORM_MESSAGES.fixSource(),
          command: this.pullCommand,
        });
        this.add(
          'unreadable_source',
          TERRAFORM_MESSAGES.sourceUnreadable(),
          advice,
          failure.at,
          this.getParseFailureBounds(failure),
        );
      }
    }
  }

  private getParseFailureBounds({ header: [kind = '', type] }: ModuleParseFailure): BlockerBounds {
    if (NON_RESOURCE_BLOCKS.test(kind)) return { ...UNBOUNDED, clouds: [] };
    if (kind !== 'resource' || type === undefined) return UNBOUNDED;
    const cloud = findTypeHints(this.shared.providers, type)?.cloud;
    return { clouds: cloud ? [cloud] : [], types: [type], scopes: null };
  }

  /** The resources in another workspace's state are managed, although they are not compared. */
  reportOtherWorkspace(name: string, source: StateSource): void {
    const message = TERRAFORM_MESSAGES.otherWorkspaceState({ name });
    const advice = TERRAFORM_MESSAGES.selectWorkspaces({ configFile: CONFIG_FILE });
    this.reportUncomparedState('other_workspace', message, advice, source);
  }

  private reportUncomparedState(reason: string, message: MessageText, advice: MessageText, source: StateSource): void {
    const { file } = source;
    const { allowlist, files, providers } = this.shared;
    const snapshot = source.load();
    let bounds = [this.absentStateBounds];
    if (!(snapshot instanceof UnreadableFile)) {
      const secrets = buildSecretIndex(buildRecordedState(createEmptyRoot(file), snapshot, null), this.shared);
      const managed = snapshot.instances.filter(({ mode }) => mode === 'managed');
      bounds = getIdentityBounds(
        managed.map((instance) => {
          const code = retainAttributes(instance, allowlist.getProjection(instance.type), secrets);
          return getDeclaredIdentity({ type: instance.type, code, providerDefaults: {} }, providers);
        }),
      );
    }
    if (bounds.length > 0)
      files.report(createWarning(COMMON_MESSAGES.sentences({ sentences: [message, advice] }), { file }));
    for (const each of bounds) this.add(reason, message, advice, { file }, each);
  }
}
