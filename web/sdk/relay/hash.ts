import { sha256 } from "@noble/hashes/sha2";
import type { Instance } from "../instance.ts";
import type { HashImports } from "./abi.ts";

/** For the log's hash chain. WebCrypto's hashes are asynchronous, and missing on pages served over plain HTTP. */
export const hashImports = (wasm: () => Instance): HashImports => ({
  sha256: (bytes, size, digest) => wasm().bytes.set(sha256(wasm().bytes.subarray(bytes, bytes + size)), digest),
});
