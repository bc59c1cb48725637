import type { Allowlist } from '../allowlist/calls.ts';
import type { Clock } from '../model/clock.ts';
import type { Diagnostic } from '../model/diagnostic.ts';
import type { Json, JsonObject } from '../model/json.ts';
import type { Capture, CaptureCoverage, GapReason, Source, Topic } from '../model/manifest.ts';
import type { MessageText } from '../model/message.ts';
import type { Provider } from '../model/provider.ts';
import type { HttpResponse, HttpTransport } from './http-transport.ts';
import type { AllowedRequest, RequestParams } from './request-validator.ts';

/** The scope flags. Each collector reads its own. */
export interface CaptureScope {
  projects?: string[];
  folders?: string[];
  organizations?: string[];
  quotaProject?: string;
  billingTable?: string;
  useMetadataServer?: boolean;
  apps?: string[];
  teams?: string[];
  openaiProjects?: string[];
  /** Also capture OpenAI costs by API key id. */
  openaiKeyCosts?: boolean;
  /** YYYY-MM-DD, UTC. */
  since?: string;
  /** YYYY-MM-DD, UTC, exclusive. */
  until?: string;
  /** YYYY-MM. */
  month?: string;
  spendOnly?: boolean;
}

/** Questions for the person at the terminal. */
export interface Prompter {
  /** Shows text ahead of a question. */
  show(text: string): void;
  confirm(question: string): Promise<boolean>;
  input(question: string): Promise<string>;
  /** The answer is not shown as it is typed. */
  secret(question: string): Promise<string>;
  choose<Value extends string>(question: string, choices: { value: Value; label: string }[]): Promise<Value>;
  chooseMany(question: string, choices: { value: string; label: string }[]): Promise<string[]>;
}

export type Progress =
  | { type: 'calls'; provider: Provider; done: number; total: number; items: number }
  | { type: 'wait'; provider: Provider; milliseconds: number; why: string }
  | { type: 'diagnostic'; diagnostic: Diagnostic };

export type Environment = Readonly<Record<string, string | undefined>>;

/** What a collector has before consent. It has no way to the network. */
export interface PlanContext {
  allowlist: Allowlist;
  env: Environment;
  clock: Clock;
  /** Null without a terminal. */
  prompter: Prompter | null;
  /** The provider's scopes that Terraform names, such as projects or apps. Reads the workspace when first called. */
  getDeclaredScopes(): Promise<string[]>;
}

/** What a collector has once the user has agreed. */
export interface ConnectContext extends PlanContext {
  transport: HttpTransport;
  /** How the user agreed. */
  consent: 'prompt' | 'flag';
  /** Aborts on Ctrl-C. */
  signal: AbortSignal;
  /** Waits, and shows why. */
  wait(milliseconds: number, reason: string): Promise<void>;
  report(diagnostic: Diagnostic): void;
}

/** Checks the flags and says what would be done. It reads no credential. */
export type Collector = (scope: CaptureScope, context: PlanContext) => Promise<CapturePlan>;

/** What the consent screen and `--dry-run` show, and the work that follows consent. */
export interface CapturePlan {
  provider: Provider;
  /** The scope in words, a line each. */
  scope: string[];
  /** The scope as data. A capture resumes only when this is unchanged. */
  asked: JsonObject;
  topics: Topic[];
  /** What it holds besides its scope, and the days of spend. A later capture replaces it only if it covers both. */
  contents?: Source['contents'];
  period?: Source['period'];
  /** Every call that may be made. The session refuses any other, so consent covers exactly this. */
  calls: { id: string; times: string }[];
  /** Where the credential will be looked for, and what getting a token involves. */
  credentials: string;
  /** Anything else that the user should know first, such as a query that is billed. */
  notes: string[];
  /** Finds the credential. Throws a `StocktakeError` that says how to supply one when there is none. */
  connect(context: ConnectContext): Promise<ProviderConnection>;
}

/** Calls that join a provider's plan and run in its session, after `begin`. */
export interface CapturePlanPart
  extends Pick<CapturePlan, 'scope' | 'asked' | 'calls' | 'notes' | 'contents' | 'period'> {
  collect(session: CaptureSession, context: ConnectContext): Promise<void>;
}

export interface ProviderConnection {
  client: ProviderClient;
  /** The maximum number of concurrent requests. */
  concurrency: number;
  collect(session: CaptureSession): Promise<void>;
}

/** Adapts a vendor's client. It makes one attempt: retries and paging are the session's. */
export interface ProviderClient {
  /** Resolves for any HTTP status, and rejects with a `TransportError` when no complete response arrived. */
  send(request: AllowedRequest, signal: AbortSignal): Promise<HttpResponse>;
  /** Says in the provider's terms what an error response means. What it leaves out follows from the status. */
  explainError(response: HttpResponse, request: AllowedRequest): Partial<RequestFailure>;
  /** Gets a new token after a 401. False when there is no way to. */
  refresh?(): Promise<boolean>;
  /** Every credential held so far, so that no message repeats one. */
  credentials(): string[];
}

export interface RequestFailure {
  /** `rate_limited` and `unavailable` are retried, and `unauthorized` stops the provider. */
  reason: GapReason;
  /** Our explanation. */
  note: MessageText;
  /** The provider's error message, which is scrubbed and added to the note. */
  message?: string;
  advice?: MessageText;
  /** How long to wait before a retry when the response has no `Retry-After`. */
  waitMilliseconds?: number;
  /** Whether another attempt could end differently, where the provider says otherwise than `reason` implies. */
  retryable?: boolean;
}

export interface Pager {
  /** The parameters of the page that `cursor` leads to. */
  getPageParams(params: RequestParams, cursor: string): RequestParams;
  /** The cursor of the next page, null at the end, or `pagingError` when the response reports more items and has no usable cursor. */
  getNextCursor(page: Json, response: HttpResponse): string | null | { pagingError: MessageText };
}

/** One call, with all its pages. */
export interface ListingRequest {
  call: string;
  params?: RequestParams;
  /** What a complete response is a complete list of. No kinds for a call that only identifies the account. */
  covers: Pick<CaptureCoverage, 'kinds' | 'scope'> & Partial<Pick<CaptureCoverage, 'locations'>>;
  pager?: Pager;
  /** Looks at a page as it arrived for signs that a successful response is incomplete. */
  inspect?(page: Json): { unreachable?: string[]; incomplete?: MessageText };
  /** Drops from a projected page what lies outside the requested scope. */
  filterPage?(page: Json): Json;
  /** For a call marked `terraform_state`: projects the response to its listed fields. Throws `UnreadableFile`. */
  reduce?(body: Buffer): Json;
  /** Gets each stored page, including those that a resumed capture already has. */
  onPage?(page: Json): void;
  /** Failures that are an answer and no gap, such as 404 for a setting that was never made. */
  expected?: GapReason[];
  /** Makes the call from its first page, whatever an earlier capture of it holds. */
  skipResume?: boolean;
}

/** Makes calls through the request validator and records every one of them. */
export interface CaptureSession {
  /**
   * Says whose account this is. Calls before it are always made; after it, those that an interrupted capture of the
   * same account and scope had finished are not made again. Returns the source that is being resumed.
   */
  begin(source: Pick<Source, 'account' | 'scope' | 'method'>): Source | null;
  updateSource(changes: Partial<Pick<Source, 'scope' | 'method' | 'details' | 'contents'>>): void;
  /** Resolves whatever the provider answers: a failure comes back as the capture's status. */
  capture(listing: ListingRequest): Promise<Capture>;
  /** How the call ended, if it was made before. When that is `ok`, `capture` sends nothing. */
  getPreviousCapture(listing: ListingRequest): Capture | null;
  /** Reads back the pages that a capture stored, so that a collector need not hold what it may never use. */
  readPages(capture: Capture): Iterable<Json>;
  /** Records a call that is not made on purpose. */
  skip(listing: ListingRequest, reason: Pick<RequestFailure, 'reason' | 'note' | 'advice'>): Capture;
  /** Records fields that are retained by a list other than the provider's. */
  recordRetainedFields(fields: Record<string, string[]>): void;
  /** After Ctrl-C or a 401, further calls are recorded as interrupted and not sent. */
  readonly stopped: boolean;
}
