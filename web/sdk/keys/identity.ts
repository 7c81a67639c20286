import { etc, getPublicKey, sign } from "@noble/ed25519";
import { sha512 } from "@noble/hashes/sha2";
import { IN_NODE } from "../common.ts";
import { leaseFromFiles } from "./files.ts";
import { type KeyLease, unsharedKey } from "./lease.ts";
import { leaseFromStorage } from "./storage.ts";

// WebCrypto's hashes are asynchronous, and missing on pages served over plain HTTP.
etc.sha512Sync ??= (...parts) => sha512(etc.concatBytes(...parts));

export interface Identity {
  publicKey: Uint8Array;
  sign(message: Uint8Array): Uint8Array;
  release(): void;
}

function leaseKey(given: Uint8Array | null): Promise<KeyLease> | KeyLease {
  if (given) return unsharedKey(given);
  return IN_NODE ? leaseFromFiles() : leaseFromStorage();
}

/** Without a key given, takes a kept one that no other client holds. */
export async function acquireIdentity(given: Uint8Array | null): Promise<Identity> {
  const { secretKey, release } = await leaseKey(given);
  return { publicKey: getPublicKey(secretKey), sign: (message) => sign(message, secretKey), release };
}
