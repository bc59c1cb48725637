import type { TerraformHints } from '../../hints.ts';
import { throwUnknownResult } from '../convert.ts';
import { type Builtin, defineFixedFunction, requireString } from './signature.ts';

/** The provider-defined functions, by their qualified name `provider::NAME::FUNCTION`. */
export function createProviderFunctions(providers: readonly TerraformHints[]): Map<string, Builtin> {
  return new Map(
    providers.flatMap(({ name, functions = {} }) =>
      Object.entries(functions).map(([functionName, computeResult]): [string, Builtin] => [
        `provider::${name}::${functionName}`,
        defineFixedFunction([requireString], (argument) => computeResult(argument) ?? throwUnknownResult()),
      ]),
    ),
  );
}
