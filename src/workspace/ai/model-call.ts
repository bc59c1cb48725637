import type { SourceLocation } from '../../model/diagnostic.ts';
import type { ModelProvider } from '../../model/signal-values.ts';
import type { CallOptions } from '../code/options.ts';
import type { TextValue } from '../code/values.ts';
import type { CallExpr, LexicalScope } from '../syntax/outline.ts';
import type { SdkMethod } from './sdks.ts';
import type { RequestTrait } from './trait-rules.ts';

export type Gateway = 'OpenRouter' | 'LiteLLM' | 'Portkey' | 'Helicone' | 'proxy';

/** A location in the code that calls a model, or configures one for a framework to call. */
export interface CallSite {
  scope: LexicalScope;
  line: number;
  /** Null in Kotlin and Scala, where only imports and strings are read. */
  call: CallExpr | null;
  /** The library path, or the URL. */
  path: string;
  style: 'direct_sdk' | 'framework' | 'rest_api';
  sdk: string;
  /** The provider whose API the code targets. `slug` means that the model id determines it. */
  provider: ModelProvider | 'slug';
  method: Omit<SdkMethod, 'pattern'>;
  /** The settings of the request, and of the client. */
  request: CallOptions;
  client: CallOptions;
  models: TextValue[];
  /** The calls that use the model object that this call returns. */
  uses: CallExpr[];
}

/** A call site with one of its models, and that model's provider and gateway. */
export interface ModelCall extends SourceLocation {
  site: CallSite;
  model: TextValue | null;
  provider: ModelProvider;
  gateway: Gateway | null;
  traits: Map<RequestTrait, SourceLocation>;
}

/** The scopes in which a call site's model is created or used. */
export function getCallSiteScopes({ scope, uses }: CallSite): LexicalScope[] {
  return [scope, ...uses.map((use) => use.scope)];
}

/** The model that some calls generate text with, if there is just one. */
export function getSingleModelId(calls: ModelCall[]): string | null {
  const ids = new Set(calls.filter(({ traits }) => traits.has('text')).flatMap(({ model }) => model?.value ?? []));
  return ids.size === 1 ? ([...ids][0] ?? null) : null;
}
