const location = { file: 'weasel/badger.py', line: 14 };

/** What the workspace detectors might write about a small agent service. */
export function buildCodeArtifacts() {
  const source = {
    provider: 'openai',
    model_ids: ['gpt-4o', 'falcon-deployment'],
    sdk: 'openai',
    api_surface: 'responses',
    source_paths: [location.file],
    detected_features: [],
  };
  const contextSignals = {
    framework: 'langgraph',
    model_provider: 'openai',
    _detected: ['framework: langgraph (weasel/badger.py:14)'],
    units: [
      {
        id: 'otter-agent',
        workload_class: 'agent_session',
        trigger: 'request',
        source: 'detected',
        model_source: source,
        coupling: { interacts_with: [], mode: 'none' },
        evidence: 'a graph in weasel/badger.py:14',
      },
    ],
    project: { name: 'ibis', type: 'api-service', primary_language: 'Python', description: 'Ibis plans deliveries.' },
    tech_stack: {
      runtime: 'Python 3.12',
      framework: 'FastAPI',
      database: 'PostgreSQL',
      auth: null,
      deployment: null,
      styling: null,
      testing: null,
      orm: null,
    },
    technologies: [{ name: 'FastAPI', category: 'framework', version: null, ...location }],
  };
  const buildModel = (model_id) => ({
    model_id,
    service: 'openai',
    detected_via: ['code'],
    evidence: [{ source: 'code', pattern: 'responses.create', ...location }],
    capabilities_used: ['text_generation'],
    usage_context: 'weasel badger',
  });
  const capabilities = {
    text_generation: true,
    streaming: false,
    function_calling: true,
    vision: false,
    embeddings: false,
    batch_processing: false,
  };
  const aiProfile = {
    metadata: {
      report_date: '2026-03-10',
      project_directory: '/home/quill/zorbix',
      profile_source: 'application_code',
      sources_analyzed: { terraform: false, application_code: true, billing_data: false },
    },
    summary: {
      overall_confidence: 0.95,
      confidence_level: 'very_high',
      total_models_detected: 2,
      languages_found: ['python'],
      ai_source: 'openai',
      inferred_from_iac: false,
    },
    models: [buildModel('gpt-4o'), buildModel('o3-mini')],
    integration: {
      primary_sdk: 'openai',
      sdk_version: '1.60.0',
      frameworks: ['langgraph'],
      languages: ['python'],
      pattern: 'framework',
      gateway_type: 'direct',
      capabilities_summary: capabilities,
    },
    infrastructure: [],
    model_usage: {
      compared: ['openai'],
      paid_not_in_code: [
        { provider: 'openai', model: 'gpt-4-turbo', monthly_cost: 310.5, currency: 'USD', requests: 1200 },
      ],
      in_code_not_paid: [{ provider: 'openai', model: 'o3-mini', ...location }],
      notes: ['Another repository may call it.'],
    },
    detection_signals: [],
    workloads: [
      {
        workload_id: 'wl_0a1b2c',
        model_id: 'gpt-4o',
        sdk_method: 'openai.responses.create',
        capability: 'text_generation',
        capability_confidence: 'medium',
        structured_output: false,
        call_sites: [location],
      },
    ],
    agentic_profile: {
      is_agentic: true,
      framework: 'langgraph',
      agents: [
        {
          agent_id: 'otter',
          model_id: 'gpt-4o',
          tools: ['shrike_lookup'],
          memory_type: 'none',
          role: 'Plans for Ibis.',
          ...location,
        },
      ],
      orchestration_pattern: 'graph',
      agent_count: 1,
      tool_count: 1,
      has_human_in_loop: false,
      has_memory: false,
      memory_backend: null,
    },
    tool_manifest: [
      { name: 'shrike_lookup', transport: 'api', auth_hint: 'api_key', used_by_agents: ['otter'], ...location },
    ],
  };
  return { contextSignals, aiProfile };
}
