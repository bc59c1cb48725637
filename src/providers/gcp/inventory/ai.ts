import type { TerraformAnalysis } from '../../../model/declared.ts';
import type { GcpAiDetection } from '../../../model/gcp-inventory.ts';
import { type Message, withMessages } from '../../../model/message.ts';
import { compareText, sortUniqueStrings } from '../../../model/values.ts';
import type { GcpInventoryEntry } from './entries.ts';
import { GCP_INVENTORY_MESSAGES } from './messages.ts';

type Signal = GcpAiDetection['signals_found'][number] & { service?: string };

/** Each matches Terraform types, and asset types that have no definition. An API that is merely enabled is no signal. */
const AI_SERVICE_PATTERNS: [service: string, confidence: number, types: RegExp][] = [
  ['vertex_ai', 0.95, /^google_vertex_ai_|^aiplatform\./],
  ['bigquery_ml', 0.85, /^google_bigquery_ml_|^bigquery\.googleapis\.com\/Model$/],
  ['document_ai', 0.8, /^google_(?:cloud_)?document_ai_|^documentai\./],
  ['vision', 0.8, /^google_(?:cloud_)?vision_|^vision\./],
  ['speech', 0.8, /^google_(?:cloud_)?speech_|^speech\./],
  ['translation', 0.8, /^google_(?:cloud_)?translat(?:e|ion)_|^translate\./],
  ['dialogflow', 0.8, /^google_(?:cloud_)?dialogflow_|^dialogflow\./],
];

/** Settings of a location, which nobody creates. They show no use of the API. */
const AUTO_CREATED_ASSET_TYPES = ['speech.googleapis.com/Config', 'dialogflow.googleapis.com/LocationSettings'];

/** Matched against a name's words, joined by spaces. A data model or a provisioning model is not that kind of model. */
const AI_KEYWORD_PATTERN =
  /\b(?:ai|ml|mlops|vertex|vertexai|genai|llms?|gemini|inference|predictions?|embeddings?|(?<!(?:data|provisioning|pricing|billing|threat|domain) )models?)\b/;

const NAME_CONFIDENCE = { module: 0.7, variable: 0.6 };
const MIN_WORKLOAD_CONFIDENCE = 0.7;

export function detectAi(
  entries: GcpInventoryEntry[],
  unmapped: Record<string, number>,
  names: TerraformAnalysis['names'],
): GcpAiDetection {
  const signals: Signal[] = [];
  const addSignal = (method: string, pattern: string, getEvidence: () => Message): void => {
    const [service, confidence] = AI_SERVICE_PATTERNS.find(([, , types]) => types.test(pattern)) ?? [];
    if (confidence)
      signals.push({ method, pattern, confidence, ...withMessages({ evidence: getEvidence() }), service });
  };
  for (const [method, methodEntries] of Map.groupBy(entries, ({ declared }) => (declared ? 'terraform' : 'live'))) {
    for (const [type, typeEntries] of Map.groupBy(methodEntries, (entry) => entry.type)) {
      addSignal(method, type, () =>
        GCP_INVENTORY_MESSAGES.aiResources({ addresses: typeEntries.map(({ address }) => address) }),
      );
    }
  }
  for (const [type, count] of Object.entries(unmapped)) {
    if (!AUTO_CREATED_ASSET_TYPES.includes(type))
      addSignal('live', type, () => GCP_INVENTORY_MESSAGES.aiAssets({ count }));
  }
  for (const { kind, name, at: sourceLocation } of names) {
    const keyword = AI_KEYWORD_PATTERN.exec(name.replace(/(?<=[a-z])(?=[A-Z])|[^A-Za-z]+/g, ' ').toLowerCase())?.[0];
    if (!keyword) continue;
    const evidence = GCP_INVENTORY_MESSAGES.aiName({ kind, name, ...sourceLocation });
    signals.push({
      method: `${kind}_name`,
      pattern: keyword,
      confidence: NAME_CONFIDENCE[kind],
      ...withMessages({ evidence }),
    });
  }

  const uniqueSignals = [
    ...new Map(signals.map((signal) => [`${signal.pattern} ${signal.evidence}`, signal])).values(),
  ];
  uniqueSignals.sort(
    (a, b) => b.confidence - a.confidence || compareText(a.pattern, b.pattern) || compareText(a.evidence, b.evidence),
  );
  const confidence = uniqueSignals[0]?.confidence ?? 0;
  return {
    has_ai_workload: confidence >= MIN_WORKLOAD_CONFIDENCE,
    confidence,
    confidence_level: getConfidenceLevel(confidence),
    signals_found: uniqueSignals.map(({ service: _, ...signal }) => signal),
    ai_services: sortUniqueStrings(uniqueSignals.flatMap(({ service }) => service ?? [])),
  };
}

function getConfidenceLevel(confidence: number): GcpAiDetection['confidence_level'] {
  if (confidence >= 0.9) return 'very_high';
  if (confidence >= MIN_WORKLOAD_CONFIDENCE) return 'high';
  return confidence >= 0.5 ? 'medium' : 'none';
}
