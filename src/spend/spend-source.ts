import type { LiveResource } from '../drift/drift-input.ts';
import type { ArtifactName, Artifacts } from '../model/artifacts.ts';
import type { Diagnostic } from '../model/diagnostic.ts';
import type { Finding } from '../model/drift-report.ts';
import type { JsonObject } from '../model/json.ts';
import type { Message } from '../model/message.ts';
import type { Provider } from '../model/provider.ts';
import type { DriftCost, UnknownSpend } from '../model/spend-profile.ts';
import type { CaptureSet } from '../run/captures.ts';
import type { CapturedSpend } from './captured.ts';
import type { CostCenterKey, CostCenters } from './cost-centers.ts';
import type { ProviderFileFormats } from './files/layout.ts';
import type { BillingStatement } from './ledger.ts';
import type { MonthlySpend } from './months.ts';
import type { ResourcePrice } from './resource-price.ts';
import type { SpendLedger } from './spend-ledger.ts';

/**
 * What a provider contributes to the spend engine. Every run loads it, so the code that parses captures and files is
 * behind the `load` methods.
 */
export interface SpendSource {
  provider: Provider;
  /** The key of a cost centre in `.stocktake.yaml` that lists this provider's scopes. */
  costCenterKey: CostCenterKey;
  /** The only currency that it bills in. Without one, `--currency` or the account's other sources decide. */
  fixedCurrency?: string;
  /** Every capture of it is billing input, whatever its topic. */
  capturesOnlySpend?: boolean;
  /** Each captured scope has its own invoices, so unknown spend in one scope makes every month incomplete. */
  invoicesPerScope?: boolean;
  /** The inventory that `stocktake spend` reads from the last parse. */
  inventoryArtifact?: ArtifactName;
  /** The artifacts that it creates or extends. */
  outputArtifacts: readonly ArtifactName[];

  /** The advice for a run that has no billing data of this provider. */
  missingDataAdvice: Message;
  /** Its billing files, as a noun phrase for error messages. */
  fileDescription: string;
  /** What to capture and with which command, for the error of a run without billing data. */
  captureHint: string;

  /** Whether the manifest of a capture made with a vendor's CLI is this provider's. */
  ownsVendorManifest?(manifest: JsonObject): boolean;
  loadCaptureReader(): Promise<(captures: CaptureSet, centers: CostCenters, now: Date) => CapturedSpend>;
  loadFileFormats(): Promise<ProviderFileFormats>;

  getWarnings?(months: readonly MonthlySpend[]): Diagnostic[];
  /** Returns the artifacts that it creates from the ledger, or extends with it. */
  buildArtifacts?(artifacts: Artifacts, context: SpendContext): Artifacts;
  /** The monthly price of each of its findings that has one, by finding id. */
  priceResources?(
    findings: readonly Finding[],
    context: SpendContext & { liveById: ReadonlyMap<string, LiveResource> },
  ): Map<string, ResourcePrice>;
  computeRunRate?(live: readonly LiveResource[], ledger: SpendLedger): RunRate;
  /** Why its unmanaged findings have no price. */
  listUnpricedDrift?(findings: readonly Finding[], ledger: SpendLedger): UnknownSpend[];
  listServicesWithoutInventory?(
    findings: readonly Finding[],
    ledger: SpendLedger,
  ): DriftCost['services_without_inventory'];
}

export interface SpendContext {
  ledger: SpendLedger;
  /** The artifacts of the previous parse, if the provider's latest month is from files that can no longer be read. */
  retainedArtifacts: Artifacts | undefined;
}

/** A month of the live resources at list price. */
export interface RunRate {
  /** Absent when no resource has a price. */
  statement?: BillingStatement;
  unknown: UnknownSpend[];
}
