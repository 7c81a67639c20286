/** Calls `hide` when the page is left, and `restore` if it comes back from the back/forward cache. Returns a stop. */
export function watchPage(hide: () => void, restore: () => void): () => void {
  if (typeof document === "undefined") return () => {};
  const watching = new AbortController();
  addEventListener("pagehide", hide, { signal: watching.signal });
  addEventListener("pageshow", ({ persisted }) => persisted && restore(), { signal: watching.signal });
  return () => watching.abort();
}
