// Cuts the state into pages and tables.
import { times } from "./bits.mjs";
import { lane, lanesOf, lanesOfLeaf, leavesOf } from "./lanes.mjs";

const PAGE_BITS = 1024;
const LAST_LANES = [lane("$owner", 65535, 65535, "discrete"), lane("$jumps", 255, 0, "discrete")];

const isTable = ({ kind }) => kind === "table" || kind === "filtered";

function pagesOf(state) {
  const pages = [];
  let used = Infinity;
  for (const leaf of leavesOf({ ...state, children: state.children.filter((child) => !isTable(child)) })) {
    const lanes = lanesOfLeaf(leaf);
    const size = lanes.reduce((sum, { bits }) => sum + (bits <= 3 ? bits : bits + 1), 0);
    used += size + 1;
    if (used > PAGE_BITS) {
      pages.push([]);
      used = size;
    }
    pages.at(-1).push(...lanes);
  }
  return pages.map((lanes) => ({ lanes: [...lanes, ...LAST_LANES] }));
}

function slotsOfTable(table) {
  const index = table.kind === "filtered" ? [lane("$index", table.count - 1, 0, "discrete")] : [];
  const section = { table: table.name, lanes: [...lanesOf(table), ...index, ...LAST_LANES] };
  return times(table.count, () => section);
}

/** Each slot's section: `{table, lanes}`, where a page has no table. */
export const slotsOf = (state) => [...pagesOf(state), ...state.children.filter(isTable).flatMap(slotsOfTable)];
