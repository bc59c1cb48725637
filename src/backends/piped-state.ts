import { loadTerraformAllowlist } from '../allowlist/terraform.ts';
import type { Clock } from '../model/clock.ts';
import type { TerraformRoot } from '../model/declared.ts';
import { StocktakeError, UsageError } from '../model/diagnostic.ts';
import { WILDCARD } from '../model/manifest.ts';
import { asArray } from '../model/values.ts';
import { CaptureWriter } from '../run/capture-writer.ts';
import type { SourceRecord } from '../run/manifest.ts';
import { TERRAFORM_MESSAGES } from '../terraform/messages.ts';
import { parseSnapshot, UnusableStateError } from '../terraform/state/index.ts';
import { toStoredState } from '../terraform/state/stored.ts';
import { UnreadableFile } from '../text/read.ts';
import { formatRootList, getStateContents, STATE_KIND, selectRoots } from './roots.ts';

export interface StateInput {
  /** A run whose lock the caller holds. */
  run: string;
  /** The state's bytes, as `terraform state pull` prints them. */
  content: Uint8Array;
  roots: TerraformRoot[];
  /** `--stack`: the root or stack that the state belongs to. */
  stack?: string;
  clock: Clock;
}

/** Stores a state that was piped in, projected to the retained fields. Nothing is written when it cannot be read. */
export function captureStateContent({ run, content, roots, stack, clock }: StateInput): SourceRecord {
  const name = resolveRootName(roots, stack);
  const allowlist = loadTerraformAllowlist();
  const state = toStoredState(parsePipedState(content), allowlist);

  const source = {
    provider: 'state' as const,
    account: null,
    scope: [name],
    topics: ['inventory' as const],
    method: 'stdin',
    captured_at: clock.now().toISOString(),
    consent: null,
    asked: { stack: name },
    contents: getStateContents(name, state),
    details: {},
  };
  const writer = new CaptureWriter(run, source, () => clock.now());
  writer.recordRetainedFields(allowlist.lists);
  const covers = { kinds: [STATE_KIND], scope: name, locations: [WILDCARD] };
  writer
    .open({ key: `stdin ${name}`, call: 'stdin', topic: 'inventory', request: null, covers, items_path: 'resources' })
    .addPage(state, asArray(state.resources).length, { status: 'ok' });
  return writer.finish(false);
}

function resolveRootName(roots: TerraformRoot[], stack: string | undefined): string {
  if (stack === WILDCARD || stack === '') throw new UsageError('--stack needs the name of one root or stack.');
  // `ROOT#2` is a copy of `ROOT` for a state of another lineage, so it is no candidate of its own.
  const rootsWithSource = roots.filter(({ directory, name }) => directory !== null && !/#\d+$/.test(name));
  if (rootsWithSource.length === 0) return stack ?? 'state';
  const [firstRoot, secondRoot] = selectRoots(rootsWithSource, stack);
  if (firstRoot && !secondRoot) return firstRoot.name;
  throw new UsageError(`Say whose state this is with --stack NAME. ${formatRootList(rootsWithSource)}`);
}

function parsePipedState(content: Uint8Array): ReturnType<typeof parseSnapshot> {
  try {
    return parseSnapshot(content, 'standard input');
  } catch (error) {
    if (!(error instanceof UnreadableFile)) throw error;
    const advice =
      error instanceof UnusableStateError
        ? error.getAdvice({ command: TERRAFORM_MESSAGES.pullCommand() })
        : 'Pipe in the complete output of: terraform state pull';
    const lineSuffix = error.line === undefined ? '' : ` (line ${error.line})`;
    throw new StocktakeError(`Standard input ${error.problem}${lineSuffix}. Nothing was stored. ${advice}`);
  }
}
