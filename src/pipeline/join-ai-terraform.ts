import type { AiModel, AiProfile } from '../model/ai-profile.ts';
import type { DeclaredResource, TerraformAnalysis } from '../model/declared.ts';
import type { GcpInventory } from '../model/gcp-inventory.ts';
import { asText, compareText } from '../model/values.ts';

const VERTEX_TYPE_PREFIX = 'google_vertex_ai_';
const SUPPORTING_TYPE_PATTERN = /^google_(service_account|vpc_access_connector|secret_manager_secret|storage_bucket)$/;

/** Adds Vertex AI's resources to the profile of the code, or builds a profile from those resources alone. */
export function joinAiTerraform(
  profile: AiProfile | null,
  inventory: GcpInventory | undefined,
  terraform: TerraformAnalysis,
): AiProfile | null {
  const vertex = terraform.resources.filter(({ type }) => type.startsWith(VERTEX_TYPE_PREFIX));
  const hasTerraform = terraform.roots.length > 0;
  const terraformProfile = inventory && vertex.length > 0 ? buildVertexProfile(inventory, terraform, vertex) : null;
  if (!profile) return terraformProfile;
  const metadata = {
    ...profile.metadata,
    sources_analyzed: { ...profile.metadata.sources_analyzed, terraform: hasTerraform },
  };
  if (!terraformProfile) return { ...profile, metadata };

  // The code takes precedence; Terraform only confirms a model that the code names.
  const models = profile.models.map((model): AiModel => {
    const terraformModel = terraformProfile.models.find(({ model_id }) => model_id === model.model_id);
    return terraformModel
      ? { ...model, detected_via: ['code', 'terraform'], evidence: [...model.evidence, ...terraformModel.evidence] }
      : model;
  });
  return {
    ...profile,
    metadata: { ...metadata, profile_source: 'merged' },
    models,
    infrastructure: terraformProfile.infrastructure,
  };
}

function buildVertexProfile(
  inventory: GcpInventory,
  terraform: TerraformAnalysis,
  vertex: DeclaredResource[],
): AiProfile {
  const { confidence, signals_found } = inventory.ai_detection;
  const models = listDeployedModels(vertex);
  // A deployment of an open model, such as Llama, does not indicate Gemini.
  const mayServeGemini = vertex.some(
    (resource) =>
      /^(endpoint|index)/.test(resource.type.slice(VERTEX_TYPE_PREFIX.length)) &&
      (getDeployedModelId(resource)?.startsWith('gemini') ?? true),
  );
  return {
    metadata: {
      report_date: inventory.metadata.report_date,
      project_directory: inventory.metadata.project_directory,
      profile_source: 'iac_vertex',
      sources_analyzed: { terraform: true, application_code: false, billing_data: false },
    },
    summary: {
      overall_confidence: confidence,
      confidence_level: inventory.ai_detection.confidence_level,
      total_models_detected: models.length,
      languages_found: [],
      ai_source: mayServeGemini ? 'gemini' : 'other',
      inferred_from_iac: true,
    },
    models,
    integration: {
      primary_sdk: null,
      sdk_version: null,
      frameworks: [],
      languages: [],
      pattern: 'unknown',
      gateway_type: null,
      capabilities_summary: {
        text_generation: false,
        streaming: false,
        function_calling: false,
        vision: false,
        embeddings: false,
        batch_processing: false,
      },
    },
    infrastructure: listAiInfrastructure(inventory, terraform, vertex),
    detection_signals: signals_found
      .filter(({ method }) => !method.includes('live'))
      .map(({ pattern, confidence: signalConfidence, evidence }) => ({
        method: 'terraform',
        pattern,
        confidence: signalConfidence,
        evidence,
      })),
    workloads: [],
  };
}

/** Vertex AI's resources, what they refer to, and the accounts that are granted its roles. */
function listAiInfrastructure(
  inventory: GcpInventory,
  terraform: TerraformAnalysis,
  vertex: DeclaredResource[],
): AiProfile['infrastructure'] {
  const configs = new Map(inventory.resources.map(({ address, config }) => [address, config]));
  const grants = terraform.resources.filter(({ code, state }) =>
    asText(code?.role ?? state?.role)?.startsWith('roles/aiplatform.'),
  );
  const referencedAddresses = new Set(
    [...vertex, ...grants].flatMap(({ references }) => references.map(({ address }) => address)),
  );
  const supporting = terraform.resources.filter(
    ({ address, type }) => referencedAddresses.has(address) && SUPPORTING_TYPE_PATTERN.test(type),
  );
  return [...vertex, ...supporting]
    .map(({ address, type, declaredAt, stateFile }) => ({
      address,
      type,
      file: declaredAt?.file ?? stateFile,
      config: configs.get(address) ?? {},
      ...(!type.startsWith(VERTEX_TYPE_PREFIX) && { role: 'supports_ai' as const }),
    }))
    .sort((a, b) => compareText(a.address, b.address));
}

/** Only a Model Garden deployment names its model explicitly. A display name is not evidence. */
function getDeployedModelId({ state, code }: DeclaredResource): string | undefined {
  const values = { ...state, ...code };
  const id = asText(values.publisher_model_name) || asText(values.hugging_face_model_id);
  return id ? id.replace(/^publishers\/[^/]+\/models\//, '') : undefined;
}

function listDeployedModels(vertex: DeclaredResource[]): AiModel[] {
  const deployments = vertex.flatMap((resource) => {
    const id = getDeployedModelId(resource);
    return id ? [{ id, resource }] : [];
  });
  return [...Map.groupBy(deployments, ({ id }) => id)]
    .sort(([a], [b]) => compareText(a, b))
    .map(([id, uses]) => ({
      model_id: id,
      service: 'vertex_ai_endpoint',
      detected_via: ['terraform'],
      evidence: uses.map(({ resource }) => ({
        source: 'terraform',
        file: resource.declaredAt?.file ?? resource.stateFile ?? '',
        resource: resource.address,
        pattern: resource.type,
      })),
      capabilities_used: [],
      usage_context: `Deployed by ${uses[0]?.resource.address}`,
    }));
}
