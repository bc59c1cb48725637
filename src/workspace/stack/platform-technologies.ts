import type { TechnologyGroup } from './technology-group.ts';

export const PLATFORM_TECHNOLOGIES: TechnologyGroup[] = [
  {
    category: 'deployment',
    technologies: {
      Vercel: 'file:vercel.json step:vercel+deploy step:vercel+--prod',
      Netlify: 'file:netlify.toml step:netlify+deploy',
      'Cloudflare Workers': 'file:wrangler.toml file:wrangler.json file:wrangler.jsonc',
      Firebase: 'file:firebase.json file:.firebaserc',
      'Fly.io': 'file:fly.toml',
      Render: 'file:render.yaml',
      Railway: 'file:railway.toml file:railway.json',
      'Cloud Run': 'step:gcloud+run+deploy step:google-github-actions/deploy-cloudrun step:serving.knative.dev/v1',
      'App Engine': 'step:gcloud+app+deploy step:google-github-actions/deploy-appengine file:appengine-web.xml',
      'Cloud Functions': 'step:gcloud+functions+deploy step:google-github-actions/deploy-cloud-functions',
      Heroku: 'file:Procfile file:heroku.yml step:akhileshns/heroku-deploy',
      Azure: 'file:azure.yaml step:azure/webapps-deploy',
      'Serverless Framework': 'file:serverless.yml file:serverless.yaml',
      'AWS SAM': 'file:samconfig.toml',
      SST: 'file:sst.config.ts',
    },
  },
  {
    category: 'deployment',
    tier: 'secondary',
    technologies: {
      Kubernetes: 'file:Chart.yaml file:kustomization.yaml file:skaffold.yaml step:kubectl+apply step:apps/v1',
      Docker: 'file:Dockerfile file:Containerfile',
      'Docker Compose': 'file:docker-compose.yml file:docker-compose.yaml file:compose.yml file:compose.yaml',
    },
  },
  {
    category: 'ci',
    technologies: {
      'GitHub Actions': 'file:.github/workflows',
      'GitLab CI': 'file:.gitlab-ci.yml',
      'Cloud Build': 'file:cloudbuild.yaml file:cloudbuild.yml',
      Jenkins: 'file:Jenkinsfile',
      CircleCI: 'file:.circleci',
      'Azure Pipelines': 'file:azure-pipelines.yml',
      'Travis CI': 'file:.travis.yml',
    },
  },
  {
    category: 'infrastructure',
    technologies: {
      Terraform: 'file:*.tf',
      Terragrunt: 'file:terragrunt.hcl',
      Pulumi: 'file:Pulumi.yaml',
      'AWS CDK': 'file:cdk.json',
      Bicep: 'file:*.bicep',
      Ansible: 'file:ansible.cfg',
      nginx: 'file:nginx.conf image:nginx',
    },
  },
  {
    category: 'ai',
    technologies: {
      OpenAI:
        'npm:openai npm:@ai-sdk/openai pypi:openai go:github.com/openai/openai-go go:github.com/sashabaranov/go-openai gem:ruby-openai gem:openai maven:com.openai:* cargo:async-openai composer:openai-php/*',
      Anthropic:
        'npm:@anthropic-ai/* npm:@ai-sdk/anthropic pypi:anthropic go:github.com/anthropics/anthropic-sdk-go gem:anthropic maven:com.anthropic:* composer:anthropic-ai/sdk',
      Gemini:
        'npm:@google/genai npm:@google/generative-ai npm:@ai-sdk/google pypi:google-genai pypi:google-generativeai go:google.golang.org/genai go:github.com/google/generative-ai-go maven:com.google.genai:*',
      'Vertex AI':
        'npm:@google-cloud/vertexai npm:@google-cloud/aiplatform pypi:google-cloud-aiplatform pypi:vertexai go:cloud.google.com/go/aiplatform go:cloud.google.com/go/vertexai maven:com.google.cloud:google-cloud-vertexai maven:com.google.cloud:google-cloud-aiplatform',
      'Google AI APIs':
        'npm:@google-cloud/vision npm:@google-cloud/speech npm:@google-cloud/translate npm:@google-cloud/documentai npm:@google-cloud/dialogflow* pypi:google-cloud-vision pypi:google-cloud-speech pypi:google-cloud-translate pypi:google-cloud-documentai pypi:google-cloud-dialogflow*',
      Cohere: 'npm:cohere-ai pypi:cohere',
      Mistral: 'npm:@mistralai/mistralai pypi:mistralai',
      Groq: 'npm:groq-sdk pypi:groq',
      Ollama: 'npm:ollama pypi:ollama image:ollama',
      LiteLLM: 'pypi:litellm image:litellm',
      LangChain:
        'npm:langchain npm:@langchain/core pypi:langchain* maven:dev.langchain4j:* go:github.com/tmc/langchaingo gem:langchainrb',
      LangGraph: 'npm:@langchain/langgraph pypi:langgraph',
      LlamaIndex: 'npm:llamaindex pypi:llama-index*',
      CrewAI: 'pypi:crewai',
      AutoGen: 'pypi:pyautogen pypi:autogen pypi:autogen-agentchat pypi:ag2',
      'OpenAI Agents SDK': 'npm:@openai/agents pypi:openai-agents',
      Strands: 'npm:@strands-agents/sdk pypi:strands-agents',
      'Pydantic AI': 'pypi:pydantic-ai*',
      Agno: 'pypi:agno',
      'Google ADK': 'pypi:google-adk',
      'Vercel AI SDK': 'npm:ai',
      'Spring AI': 'maven:org.springframework.ai:*',
      RubyLLM: 'gem:ruby_llm',
      MCP: 'npm:@modelcontextprotocol/sdk pypi:mcp pypi:fastmcp',
    },
  },
  {
    category: 'library',
    technologies: {
      PyTorch: 'pypi:torch',
      TensorFlow: 'pypi:tensorflow npm:@tensorflow/tfjs',
      Transformers: 'pypi:transformers npm:@huggingface/transformers',
      'scikit-learn': 'pypi:scikit-learn',
      pandas: 'pypi:pandas',
      GraphQL: 'npm:graphql pypi:graphene pypi:strawberry-graphql gem:graphql go:github.com/99designs/gqlgen',
      gRPC: 'npm:@grpc/grpc-js pypi:grpcio go:google.golang.org/grpc maven:io.grpc:* cargo:tonic',
      tRPC: 'npm:@trpc/server',
      'Socket.IO': 'npm:socket.io pypi:python-socketio pypi:flask-socketio',
      'Django REST framework': 'pypi:djangorestframework',
      Tokio: 'cargo:tokio',
    },
  },
  {
    category: 'service',
    technologies: {
      Stripe:
        'npm:stripe pypi:stripe gem:stripe go:github.com/stripe/stripe-go maven:com.stripe:* composer:stripe/stripe-php',
      Twilio: 'npm:twilio pypi:twilio gem:twilio-ruby',
      SendGrid: 'npm:@sendgrid/mail pypi:sendgrid',
      Resend: 'npm:resend pypi:resend',
      Sentry:
        'npm:@sentry/* pypi:sentry-sdk gem:sentry-* go:github.com/getsentry/sentry-go cargo:sentry composer:sentry/*',
      Datadog: 'npm:dd-trace pypi:ddtrace gem:datadog gem:ddtrace',
      'New Relic': 'npm:newrelic pypi:newrelic gem:newrelic_rpm',
      OpenTelemetry: 'npm:@opentelemetry/* pypi:opentelemetry-* go:go.opentelemetry.io/otel',
      Prometheus: 'npm:prom-client pypi:prometheus-client go:github.com/prometheus/client_golang image:prometheus',
      'Cloud Storage':
        'npm:@google-cloud/storage pypi:google-cloud-storage go:cloud.google.com/go/storage gem:google-cloud-storage',
      'Secret Manager':
        'npm:@google-cloud/secret-manager pypi:google-cloud-secret-manager go:cloud.google.com/go/secretmanager',
    },
  },
  {
    category: 'tooling',
    technologies: {
      TypeScript: 'npm:typescript',
      Vite: 'npm:vite',
      webpack: 'npm:webpack',
      Turborepo: 'npm:turbo',
      Nx: 'npm:nx',
      pnpm: 'file:pnpm-lock.yaml',
      Yarn: 'file:yarn.lock',
      uv: 'file:uv.lock',
      Poetry: 'file:poetry.lock',
      Maven: 'file:pom.xml',
      Gradle: 'file:build.gradle file:build.gradle.kts',
    },
  },
  {
    category: 'lint',
    technologies: {
      ESLint: 'npm:eslint',
      Prettier: 'npm:prettier',
      Biome: 'npm:@biomejs/biome',
      Ruff: 'pypi:ruff file:ruff.toml',
      Black: 'pypi:black',
      Flake8: 'pypi:flake8 file:.flake8',
      mypy: 'pypi:mypy',
      RuboCop: 'gem:rubocop file:.rubocop.yml',
      'golangci-lint': 'file:.golangci.yml file:.golangci.yaml',
      rustfmt: 'file:rustfmt.toml',
      PHPStan: 'composer:phpstan/phpstan',
      'pre-commit': 'file:.pre-commit-config.yaml',
    },
  },
];
