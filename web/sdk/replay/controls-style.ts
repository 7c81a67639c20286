/** The bar takes the page's font and colour, and `--replay-accent`. */
export const CONTROLS_STYLE = `
:host {
  --accent: var(--replay-accent, #ff7043);
  --faint: color-mix(in srgb, currentColor 18%, transparent);
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  gap: 4px 12px;
  padding: 8px 12px;
  font-variant-numeric: tabular-nums;
}
button, select {
  height: 34px;
  padding: 0 10px;
  border: 0;
  border-radius: 8px;
  background: var(--faint);
  color: inherit;
  font: inherit;
  font-weight: 600;
  cursor: pointer;
}
option { background: Canvas; color: CanvasText; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 1px; }
#play { width: 42px; }
#play::before {
  display: block;
  width: 14px;
  height: 14px;
  margin: auto;
  background: currentColor;
  clip-path: polygon(12% 0, 100% 50%, 12% 100%);
  content: "";
}
#play[aria-label="Pause"]::before { clip-path: path("M1 0h4v14H1zM9 0h4v14H9z"); }
#seek {
  flex: 1;
  min-width: 0;
  height: 34px;
  margin: 0;
  background: linear-gradient(90deg, var(--accent) var(--played), var(--faint) 0) center / 100% 5px no-repeat;
  color: inherit;
  appearance: none;
  cursor: pointer;
}
#seek::-webkit-slider-thumb { width: 16px; height: 16px; border-radius: 50%; background: currentColor; appearance: none; }
#seek:focus-visible { outline: 0; }
#seek:focus-visible::-webkit-slider-thumb { box-shadow: 0 0 0 3px var(--accent); }
#seek:focus-visible::-moz-range-thumb { box-shadow: 0 0 0 3px var(--accent); }
#seek::-moz-range-thumb { border: 0; background: currentColor; }
#time { font-weight: 600; white-space: nowrap; }
#tick { min-width: 10ch; opacity: 0.7; }
#live::before { margin-right: 6px; opacity: 0.4; content: "●"; }
#live[aria-pressed="true"]::before { color: #ff4d5e; opacity: 1; }
#problem { flex-basis: 100%; margin: 0; color: var(--accent); overflow-wrap: anywhere; }
#problem:empty { display: none; }
@media (max-width: 600px) {
  #seek { flex-basis: 100%; order: -1; }
  #time { flex: 1; }
  :host { column-gap: 7px; }
  select { padding: 0 2px; }
  #tick { min-width: 0; }
}`;
