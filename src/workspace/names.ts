import { compareText } from '../model/values.ts';
/** `OrderAgent`, `order_agent` and `Order agent` are all `order-agent`. */
export function toKebabCase(name: string): string {
  return name
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .replace(/([a-z])(?=[A-Z])|([A-Z0-9])(?=[A-Z][a-z]{2})/g, '$1$2-')
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .replace(/^-|-$/g, '');
}

/** Returns a generator of unique ids, which appends a number to a repeated `requestedId`. */
export function createIdGenerator(): (requestedId: string) => string {
  const occurrenceCounts = new Map<string, number>();
  return (requestedId) => {
    let id = requestedId;
    while (occurrenceCounts.has(id)) {
      const count = (occurrenceCounts.get(requestedId) ?? 1) + 1;
      occurrenceCounts.set(requestedId, count);
      id = `${requestedId}-${count}`;
    }
    occurrenceCounts.set(id, 1);
    return id;
  };
}

/** The most frequent name. Ties are broken alphabetically. */
export function findMostFrequent<Item extends string>(items: Item[]): Item | undefined {
  return [...Map.groupBy(items, (item) => item)].sort(
    ([a, first], [b, second]) => second.length - first.length || compareText(a, b),
  )[0]?.[0];
}
