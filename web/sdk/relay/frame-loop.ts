const FRAME_MS = 16;
/** After a pause, animations go on from where they were. */
const LONGEST_FRAME_SECONDS = 0.25;

/** Calls `frame` until it gives false or is stopped; one that throws is called again. Outside a page, a timer paces it. */
export function runFrames(frame: (seconds: number) => boolean): () => void {
  const schedule = (next: (now: number) => void) =>
    globalThis.requestAnimationFrame?.(next) ?? setTimeout(() => next(performance.now()), FRAME_MS);
  let running = true;
  let previous: number | undefined;
  const next = (now: number) => {
    if (!running) return;
    schedule(next);
    const seconds = Math.min((now - (previous ?? now)) / 1000, LONGEST_FRAME_SECONDS);
    previous = now;
    if (!frame(seconds)) running = false;
  };
  schedule(next);
  return () => {
    running = false;
  };
}
