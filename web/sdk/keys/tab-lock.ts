const RENEW_MS = 10_000;
/** A hidden tab's timers may run only once a minute. A claim this old was left by a tab that crashed. */
const ABANDONED_MS = 150_000;
/** Time for a claim that another tab made in the same instant to show. */
const SETTLE_MS = 100;

type Release = () => void;

function tryWebLock(name: string): Promise<Release | null> {
  return new Promise((answer, fail) => {
    const hold = (lock: Lock | null) => (lock ? new Promise<void>((release) => answer(release)) : answer(null));
    navigator.locks.request(name, { ifAvailable: true }, hold).catch(fail);
  });
}

/** The holder is named only in its own memory, so a duplicated tab, which inherits session storage, is not it. */
async function tryClaim(name: string): Promise<Release | null> {
  const me = crypto.getRandomValues(new Uint32Array(2)).join("-");
  const read = () => (localStorage.getItem(name) ?? "").split(" ");
  const claim = () => localStorage.setItem(name, `${me} ${Date.now()}`);
  const isMine = () => read()[0] === me;

  if (Math.abs(Date.now() - Number(read()[1])) < ABANDONED_MS) return null;
  claim();
  const renewal = setInterval(() => isMine() && claim(), RENEW_MS);
  const release = () => {
    clearInterval(renewal);
    removeEventListener("pagehide", release);
    if (isMine()) localStorage.removeItem(name);
  };
  // The page may go before anyone has been handed `release`.
  addEventListener("pagehide", release);
  await new Promise((done) => setTimeout(done, SETTLE_MS));
  if (isMine()) return release;
  release();
  return null;
}

/** Takes a lock that all tabs of this origin share, or gives null if it is held. Web Locks need a secure context. */
export function tryLock(name: string): Promise<Release | null> {
  return navigator.locks ? tryWebLock(name) : tryClaim(name);
}
