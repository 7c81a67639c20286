import { isFields } from "../common.ts";

const MAX_FOLDERS = 8;

/** Many sites answer any path with a page, so the status alone says nothing. */
async function isServer(address: string): Promise<boolean> {
  const response = await fetch(`${address}/v1/transports`, { cache: "no-store" }).catch(() => null);
  const answer: unknown = await response?.json().catch(() => null);
  return isFields(answer) && "quic" in answer;
}

/** The path under which a proxy has the server that served this page. Empty if it is at the origin, or isn't found. */
export async function findPrefix({ protocol, origin, pathname }: Location): Promise<string> {
  const folders = pathname.split("/").slice(1, -1).slice(0, MAX_FOLDERS);
  if (!protocol.startsWith("http") || folders.length === 0 || (await isServer(origin))) return "";
  let prefix = "";
  for (const folder of folders) {
    prefix += `/${folder}`;
    if (await isServer(origin + prefix)) return prefix;
  }
  return "";
}
