import type { NetworkConditions } from "tickline";
import { element } from "./dom.ts";

export const MAX_LAG_MS = 500;
const MAX_LOSS_PERCENT = 30;

function slider(id: string, title: string, max: number, value: number, unit: string) {
  const input = element("input", { id, type: "range", min: "0", max: String(max), value: String(value) });
  const output = element("output", { id: `${id}-value` });
  const show = () => {
    output.value = input.value + unit;
    input.style.setProperty("--filled", `${(100 * input.valueAsNumber) / max}%`);
  };
  input.addEventListener("input", show);
  show();
  return { input, row: element("label", { className: "slider", htmlFor: id }, title, output, input) };
}

export function networkSliders(lagMs: number, apply: (conditions: NetworkConditions) => void): HTMLElement {
  const lag = slider("lag", "Added lag", MAX_LAG_MS, lagMs, " ms");
  const loss = slider("loss", "Packet loss", MAX_LOSS_PERCENT, 0, "%");
  const section = element("div", { className: "section" }, lag.row, loss.row);
  section.addEventListener("input", () => {
    apply({ lagMs: lag.input.valueAsNumber, loss: loss.input.valueAsNumber / 100 });
  });
  return section;
}
