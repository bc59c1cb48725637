import * as fc from 'fast-check';

const TEXTS = [
  '',
  'a',
  'b',
  'A b',
  '1',
  '10',
  '1.5',
  'true',
  'a,b',
  'a-b/c',
  '%s',
  '%d',
  '%v-%s',
  'é',
  '/a+/',
  '10.0.0.0/16',
  'env',
  'small',
];
const NUMBERS = ['0', '1', '2', '3', '10', '0.5', '0.1', '-1', '1e3'];

type ExpressionKind = 'text' | 'number' | 'bool' | 'list' | 'map' | 'any';

/** `«kind»` stands for an expression of that kind. The names are those of fixtures/expressions/main.tf. */
const TEMPLATES: Record<Exclude<ExpressionKind, 'any'>, string[]> = {
  text: [
    '"${«text»}-${«any»}"',
    '"%{ if «bool» }a%{ else }${«text»}%{ endif }"',
    '"%{ for x in «list» }${x},%{ endfor }"',
    'upper(«text»)',
    'title(«text»)',
    'join(«text», «list»)',
    'format(«text», «any»)',
    'format("%s-%03d", «text», «number»)',
    'replace(«text», «text», «text»)',
    'substr(«text», «number», «number»)',
    'trim(«text», «text»)',
    'trimprefix(«text», «text»)',
    'trimsuffix(«text», «text»)',
    'jsonencode(«any»)',
    'yamlencode(«any»)',
    'tostring(«any»)',
    'basename(«text»)',
    'cidrsubnet(«text», «number», «number»)',
    'base64encode(«text»)',
  ],
  number: [
    '(«number» + «number»)',
    '(«number» - «any»)',
    '(«number» * «number»)',
    '(«number» / «number»)',
    '(«number» % «number»)',
    'length(«any»)',
    'max(«number», «number»)',
    'min(«list»...)',
    'ceil(«number»)',
    'floor(«number»)',
    'abs(«number»)',
    'sum(«list»)',
    'index(«list», «any»)',
    'tonumber(«any»)',
  ],
  bool: [
    '(«any» == «any»)',
    '(«list» == «list»)',
    '(«map» != «map»)',
    '(«any» != null)',
    '(«number» < «number»)',
    '(«bool» && «bool»)',
    '(«bool» || «bool»)',
    '!«bool»',
    'can(«any»)',
    'contains(«list», «any»)',
    'startswith(«text», «text»)',
    'alltrue([«bool», «bool»])',
    'anytrue([«bool», «bool»])',
  ],
  list: [
    '[«any»]',
    '[«text», «text»]',
    '[«any», «any»]',
    '[for x in «list» : x]',
    '[for k, v in «map» : k if «bool»]',
    '[for k, v in «list» : [k, v]]',
    '(«any»)[*]',
    'concat(«list», «list»)',
    'flatten(«list»)',
    'compact(«list»)',
    'distinct(«list»)',
    'reverse(«list»)',
    'sort(«list»)',
    'slice(«list», «number», «number»)',
    'split(«text», «text»)',
    'keys(«map»)',
    'values(«map»)',
    'toset(«list»)',
    'tolist(«list»)',
    'range(«number»)',
    'chunklist(«list», «number»)',
    'coalescelist(«list», «list»)',
    'setunion(«list», «list»)',
    'setsubtract(«list», «list»)',
    'setintersection(«list», «list»)',
    'setproduct(«list», «list»)',
    'formatlist(«text», «any»)',
    'regexall(«text», «text»)',
  ],
  map: [
    '{ a = «any» }',
    '{ a = «any», b = «any» }',
    '{ («text») = «any» }',
    '{ for k, v in «map» : k => «any» }',
    '{ for x in «list» : x => x... }',
    'merge(«map», «map»)',
    'tomap(«map»)',
    'zipmap(«list», «list»)',
  ],
};

const GENERIC_TEMPLATES = [
  '(«bool» ? «» : «»)',
  'try(«», «»)',
  'coalesce(«», «»)',
  'lookup(«map», «text», «»)',
  'one([«»])',
  '[«», «any»][0]',
  '{ a = «» }.a',
];
const ACCESSOR_TEMPLATES = [
  'element(«list», «number»)',
  '(«list»)[«number»]',
  '(«map»)[«text»]',
  '(«map»).a',
  'jsondecode(jsonencode(«any»))',
  '(«bool» ? «any» : «any»)',
];

/** Expressions that mostly make sense. `extraLeaves` are further leaves, which may stand anywhere. */
export function createExpressionArbitrary(extraLeaves: string[] = [], depth = 3): fc.Arbitrary<string> {
  const leaves: Record<ExpressionKind, string[]> = {
    text: TEXTS.map((text) => JSON.stringify(text)),
    number: NUMBERS,
    bool: ['true', 'false'],
    list: ['[]', '["b", "a"]', '[1, 2]', 'var.names', 'var.none', 'var.zones', 'var.rules', 'local.apps'],
    map: ['{}', '{ a = 1 }', 'var.sizes', 'var.labels', 'var.loose', 'var.services'],
    any: ['null'],
  };
  const kinds = Object.keys(TEMPLATES) as ExpressionKind[];
  return fc.array(fc.nat(9999), { minLength: 120, maxLength: 120 }).map((randomValues) => {
    let index = 0;
    const nextRandomInt = (upperBound: number) => randomValues[index++ % randomValues.length] % upperBound;
    const pickRandom = <Item>(items: Item[]) => items[nextRandomInt(items.length)];
    const buildExpression = (kind: ExpressionKind, remainingDepth: number): string => {
      if (extraLeaves.length > 0 && remainingDepth < depth && nextRandomInt(6) === 0) return pickRandom(extraLeaves);
      if (kind === 'any') {
        const randomValue = nextRandomInt(12);
        if (randomValue > 2 || (randomValue > 0 && remainingDepth === 0))
          return buildExpression(pickRandom(kinds), remainingDepth);
        return randomValue === 0 ? 'null' : fillTemplate(pickRandom(ACCESSOR_TEMPLATES), kind, remainingDepth);
      }
      if (remainingDepth === 0 || (remainingDepth < depth && nextRandomInt(3) === 0)) return pickRandom(leaves[kind]);
      return fillTemplate(
        pickRandom(nextRandomInt(4) === 0 ? GENERIC_TEMPLATES : TEMPLATES[kind]),
        kind,
        remainingDepth,
      );
    };
    const fillTemplate = (template: string, kind: ExpressionKind, remainingDepth: number) =>
      template.replace(/«(\w*)»/g, (_, placeholderKind) =>
        buildExpression(placeholderKind || kind, remainingDepth - 1),
      );
    return buildExpression('any', depth);
  });
}
