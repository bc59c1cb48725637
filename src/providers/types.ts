import type { Allowlist } from '../allowlist/calls.ts';
import type { CaptureScope, Collector, Environment } from '../collect/collector.ts';
import type { DriftInput, DriftOutcome } from '../drift/drift-input.ts';
import type { Artifacts } from '../model/artifacts.ts';
import type { Clock } from '../model/clock.ts';
import type { TerraformAnalysis } from '../model/declared.ts';
import type { Diagnostic } from '../model/diagnostic.ts';
import type { Provider } from '../model/provider.ts';
import type { WorkspaceTree } from '../model/workspace.ts';
import type { ProviderPresenter } from '../report/presenter.ts';
import type { CaptureSet } from '../run/captures.ts';
import type { SourceRecord } from '../run/manifest.ts';
import type { SpendSource } from '../spend/spend-source.ts';
import type { TerraformHints } from '../terraform/hints.ts';
import type { MessageCatalog } from '../text/message-templates.ts';
import type { WorkspaceAnalysis } from '../workspace/analysis.ts';

/** All that the rest of the program knows of a provider. The `load` methods import their code on first use. */
export interface ProviderModule {
  id: Provider;
  title: string;
  /** Absent for a provider whose resources are not compared with Terraform, as is `loadAnalyzer`. */
  terraform?: TerraformHints;
  presenter: ProviderPresenter;
  /** The options that name a scope of this provider. */
  scopeOptions: readonly (keyof CaptureScope)[];
  /** The scopes, such as projects or apps, that Terraform puts resources in. */
  listDeclaredScopes?(terraform: TerraformAnalysis): string[];
  /** For a provider without Terraform: whether `discover` should offer it. */
  isInUse?(signs: { env: Environment; code: WorkspaceAnalysis }): boolean;
  loadCollector(): Promise<Collector>;
  /** For `--from-file`. */
  loadExportImporter?(): Promise<(exports: ExportFiles) => Promise<SourceRecord>>;
  /** For `allowlist --script`: the same capture as commands of the vendor's CLI. */
  loadScriptGenerator?(): Promise<(shell: 'bash' | 'powershell') => string>;
  /** For `allowlist`: a role with exactly the permissions of the calls. */
  formatCustomRole?(allowlist: Allowlist): string[];
  loadAnalyzer?(): Promise<Analyzer>;
  loadSpendSource(): Promise<SpendSource>;
  loadMessageCatalogs(): Promise<MessageCatalog[]>;
}

/** Files that the vendor exported, to be stored as a capture. */
export interface ExportFiles extends Pick<CaptureScope, 'projects'> {
  /** A run whose lock the caller holds. */
  run: string;
  files: string[];
  /** The user vouches that the exports list everything, so they can prove a resource missing. */
  complete: boolean;
  clock: Clock;
  report(diagnostic: Diagnostic): void;
}

/** Reads a provider's captures and the resources that Terraform declares for it. */
export type Analyzer = (captures: CaptureSet, terraform: TerraformAnalysis) => ProviderAnalysis;

export interface ProviderAnalysis {
  driftInput: DriftInput;
  /** Called only when the provider has a capture or a declared resource. `outcomes` are its own. */
  buildInventory(inputs: {
    outcomes: DriftOutcome[];
    tree: WorkspaceTree;
    now: Date;
  }): Artifacts & { diagnostics: Diagnostic[] };
}
