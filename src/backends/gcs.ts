import { loadTerraformAllowlist } from '../allowlist/terraform.ts';
import type { Collector, ProviderClient, RequestFailure } from '../collect/collector.ts';
import type { TerraformRoot } from '../model/declared.ts';
import { UsageError } from '../model/diagnostic.ts';
import { asObject } from '../model/values.ts';
import { connectGcp, describeGcpCredentials } from '../providers/gcp/collect/connect.ts';
import {
  isDownloadQuotaProjectError,
  isQuotaProjectError,
  lacksQuotaProject,
} from '../providers/gcp/collect/errors.ts';
import { parseSnapshot } from '../terraform/state/index.ts';
import { toStoredState } from '../terraform/state/stored.ts';
import { formatCount, formatTruncatedList } from '../text/format.ts';
import { BACKEND_MESSAGES, PIPE_COMMAND } from './messages.ts';
import { getStateContents, STATE_KIND, selectRoots } from './roots.ts';

const CALL = 'storage.objects.get';
/** Each state is held entirely in memory while it is projected. */
const CONCURRENCY = 4;

interface StateObject {
  root: string;
  bucket: string;
  object: string;
}

/** Reads the state objects that the roots' `gcs` backends name, and no others. */
export function createGcsCollector(roots: TerraformRoot[], stack?: string): Collector {
  return async (scope) => {
    const selectedRoots = selectRoots(roots, stack);
    const targets = findStateObjects(selectedRoots, roots);
    if (targets.length === 0) {
      const messagePrefix = stack === undefined ? 'No root has' : `${stack} does not have`;
      throw new UsageError(
        `${messagePrefix} a gcs backend block that names a state object of its own. Pipe the state in: ${PIPE_COMMAND}`,
      );
    }
    const targetRootNames = new Set(targets.map(({ root }) => root));
    const unsupportedRootNames = selectedRoots
      .filter(({ name, backend }) => backend && backend.type !== 'local' && !targetRootNames.has(name))
      .map(({ name }) => name);
    const lines = targets.map(({ root, bucket, object }) => `gs://${bucket}/${object} (${root})`);

    return {
      provider: 'gcp',
      scope: lines,
      asked: { objects: lines },
      topics: ['inventory'],
      calls: [{ id: CALL, times: `once for each state (${formatCount(targets.length, 'object')})` }],
      credentials: describeGcpCredentials(scope),
      notes: [
        'A state holds secrets in plain text. It is reduced in memory to the attributes that allowlists/terraform.json lists. It is not locked or changed.',
        ...(unsupportedRootNames.length > 0
          ? [
              `No backend block names a Cloud Storage object for ${formatTruncatedList(unsupportedRootNames)}. Pipe those in: ${PIPE_COMMAND}`,
            ]
          : []),
      ],
      async connect(context) {
        const { client, account } = await connectGcp(scope, context);
        const allowlist = loadTerraformAllowlist();
        return {
          client: addStateErrorHandling(client),
          concurrency: CONCURRENCY,
          async collect(session) {
            session.begin({ account, scope: [...targetRootNames], method: 'gcs_backend' });
            session.recordRetainedFields(allowlist.lists);
            const contents: Record<string, number> = {};
            const captures = targets.map(({ root, bucket, object }) =>
              session.capture({
                call: CALL,
                params: { path: { bucket, object } },
                covers: { kinds: [STATE_KIND], scope: root },
                reduce: (body) => toStoredState(parseSnapshot(body, root), allowlist),
                onPage: (state) => Object.assign(contents, getStateContents(root, asObject(state))),
              }),
            );
            await Promise.all(captures);
            session.updateSource({ contents });
          },
        };
      },
    };
  };
}

/**
 * When several stacks lead to one object, the rest of their backends comes from `-backend-config`, which we never see.
 */
function findStateObjects(selectedRoots: TerraformRoot[], allRoots: TerraformRoot[]): StateObject[] {
  const getObjectKey = ({ backend }: TerraformRoot): string =>
    `${backend?.stateObject?.bucket}/${backend?.stateObject?.name}`;
  const rootsByObject = Map.groupBy(allRoots, getObjectKey);
  return selectedRoots.flatMap((root) => {
    const stateObject = root.backend?.stateObject;
    const isUnambiguous = selectedRoots.length === 1 || rootsByObject.get(getObjectKey(root))?.length === 1;
    return stateObject && isUnambiguous
      ? [{ root: root.name, bucket: stateObject.bucket, object: stateObject.name }]
      : [];
  });
}

/** A download's errors are plain text, and need advice that is specific to a state. */
function addStateErrorHandling(client: ProviderClient): ProviderClient {
  return {
    ...client,
    explainError(response, request): Partial<RequestFailure> {
      const failure = client.explainError(response, request);
      const { bucket = '', object = '' } = request.params.path ?? {};
      if (response.status === 404) {
        const note = BACKEND_MESSAGES.gcsObjectMissing({ bucket, object });
        return { reason: 'not_found', note, advice: BACKEND_MESSAGES.selectWorkspaceOrPipe() };
      }
      if (failure.advice === undefined && isDownloadQuotaProjectError(response))
        return {
          ...failure,
          note: BACKEND_MESSAGES.gcsQuotaProjectDenied(),
          advice: BACKEND_MESSAGES.gcsGrantQuotaRole(),
        };
      if ((response.status === 400 || response.status === 403) && /Cloud KMS/i.test(response.body.toString()))
        return { ...failure, note: BACKEND_MESSAGES.gcsKmsKeyUnusable(), advice: BACKEND_MESSAGES.gcsEnableKmsKey() };
      if (response.status === 400) return { ...failure, advice: BACKEND_MESSAGES.gcsPipeEncryptedState() };
      if (response.status !== 403 || (failure.reason ?? 'denied') !== 'denied') return failure;
      // A role on the bucket does not fix a quota project error, so the provider's advice for one is retained.
      const isQuotaError = isQuotaProjectError(response, true) || lacksQuotaProject(response);
      if (isQuotaError && failure.advice !== undefined) return failure;
      return { ...failure, advice: BACKEND_MESSAGES.gcsRequestViewerRole({ bucket }) };
    },
  };
}
