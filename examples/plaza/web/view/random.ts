export interface Random {
  between(low: number, high: number): number;
  pick<Item>(items: readonly Item[]): Item;
}

/** Seeded, so that every player sees the same plaza. */
export function seededRandom(seed: number): Random {
  let state = seed;
  const next = () => {
    state = (state * 48271) % 2147483647;
    return state / 2147483647;
  };
  return {
    between: (low, high) => low + (high - low) * next(),
    pick: (items) => items[Math.floor(next() * items.length)],
  };
}
