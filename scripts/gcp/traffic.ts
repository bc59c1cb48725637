import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readFieldValue } from '../../src/drift/field.ts';
import type { JsonObject } from '../../src/model/json.ts';
import { asText } from '../../src/model/values.ts';
import { getLastSegment } from '../../src/providers/gcp/allowlist/names.ts';
import { COMPILED_GCP_DEFINITIONS } from '../../src/providers/gcp/resources/registry.ts';
import type { GcpResourceSample } from './sample.ts';

const EXCHANGE =
  /^GET https:\/\/(?:[a-z0-9-]+-)?([a-z]+)\.googleapis\.com(\/[^?\s]*)\S*\n[\s\S]*?\n200 OK\n[\s\S]*?\n\n(\{[\s\S]*\})\s*$/;

/**
 * The resources in Config Connector's recorded traffic (`_http.log` files): the last response of each kind in each
 * file.
 */
export function readTrafficSamples(directory: string): GcpResourceSample[] {
  const files = readdirSync(directory, { recursive: true, encoding: 'utf8' }).filter((file) =>
    file.endsWith('_http.log'),
  );
  const samples: GcpResourceSample[] = [];
  const seen = new Set<string>();
  for (const file of files.sort()) {
    const lastResponses = new Map<string, { path: string; body: string }>();
    for (const exchange of readFileSync(join(directory, file), 'utf8').split('\n---\n\n')) {
      const [, service, url = '', body = ''] = EXCHANGE.exec(exchange) ?? [];
      const path = url.replace(/^.*?\/(?=projects\/|apps\/)|^\/storage\/v1\/b\//, '');
      for (const kind of COMPILED_GCP_DEFINITIONS) {
        // With `$alt=...enum-encoding=int` the API numbers its enums, which neither side ever asks for.
        if (exchange.includes('enum-encoding')) continue;
        // The kinds read Cloud Run and first-generation functions through other versions of their APIs.
        const isOtherVersion =
          service === 'run' ||
          (service === 'cloudfunctions' && url.startsWith('/v2') !== kind.assetType.endsWith('/Function'));
        const parts = kind.assetType.startsWith(`${service}.`) && !isOtherVersion && kind.assetTemplate.parse(path);
        const isFullMatch =
          parts && kind.assetTemplate.text.split('/').length === path.split('/').length && !path.includes(':');
        if (isFullMatch && !/\/(?:iam|users)$/.test(path))
          lastResponses.set(String(COMPILED_GCP_DEFINITIONS.indexOf(kind)), { path, body });
      }
    }
    for (const [index, { path, body }] of lastResponses) {
      if (seen.has(index + body) || !(path + body).includes('${')) continue;
      seen.add(index + body);
      const project = `traffic-${samples.length}`;
      const number = String(900_000 + samples.length);
      const fillPlaceholders = (text: string): string =>
        text.replace(
          /\$\{(\w+)\}/g,
          (_, name) =>
            ({ projectId: project, projectNumber: number, uniqueId: `u${samples.length}` })[name as string] ?? '1234',
        );
      const kind = COMPILED_GCP_DEFINITIONS[Number(index)]!;
      const data = tryParseJson(fillPlaceholders(body));
      const parts = kind.assetTemplate.parse(
        fillPlaceholders(path).replace(`projects/${number}`, `projects/${project}`),
      );
      if (!data || !parts || (parts.project ?? project) !== project) continue;
      // The logs mask some names in the request and not in the response.
      const name = asText(readFieldValue(data, kind.nameField ?? 'name'));
      if (/\$\{\w+\}$/.test(path) && name && /^(?:compute|bigquery)/.test(kind.id) && !kind.within)
        parts.name = getLastSegment(name);
      parts.dataset &&= String(readFieldValue(data, 'tableReference.datasetId'));
      const origin = dirname(file).split('/').slice(-2).join('/');
      samples.push({ origin, kind, project, projectNumber: number, path: kind.assetTemplate.fill(parts)!, data });
    }
  }
  return samples;
}

/** A few logs hold placeholders where numbers stood. */
function tryParseJson(body: string): JsonObject | null {
  try {
    return JSON.parse(body);
  } catch {
    return null;
  }
}
