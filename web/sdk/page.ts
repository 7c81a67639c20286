/** Calls `hide` when the page is left, and `restore` if it comes back from the back/forward cache. Returns a stop. */
export function watchPage(hide: () => void, restore: () => void): () => void {
  if (typeof document === "undefined") return () => {};
  const watching = new AbortController();
  addEventListener("pagehide", hide, { signal: watching.signal });
  addEventListener("pageshow", ({ persisted }) => persisted && restore(), { signal: watching.signal });
  return () => watching.abort();
}

/** Outside a frame callback, the last frame's time may be long past. */
const OLDEST_FRAME_MS = 20;

/** When this frame began. Frames are shown evenly but scripts start unevenly, so `now` would make motion shake. */
export function frameTime(now: number): number {
  const frame = globalThis.document?.timeline?.currentTime;
  return typeof frame === "number" ? Math.min(now, Math.max(frame, now - OLDEST_FRAME_MS)) : now;
}
