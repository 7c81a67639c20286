import { IN_NODE, isFields, messageOf } from "../common.ts";
import { TicklineError } from "../types.ts";
import type { ReplayOptions } from "./types.ts";

/** The code of a failure that may pass. */
export const UNAVAILABLE = "log_unavailable";
/** Without a byte for this long, a request is given up. */
const SILENCE_MS = 15_000;

export interface LogSink {
  readonly size: number;
  add(bytes: Uint8Array): void;
}

async function pour(stream: ReadableStream<Uint8Array>, take: (bytes: Uint8Array) => void): Promise<void> {
  const reader = stream.getReader();
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) take(piece.value);
}

async function refusalOf(response: Response): Promise<TicklineError> {
  const body: unknown = await response.json().catch(() => null);
  const { code, message } = isFields(body) && isFields(body.error) ? body.error : { code: null, message: null };
  const cause = typeof message === "string" ? message : `the server answered ${response.status}`;
  if (response.status === 401) return new TicklineError("unauthorized", "a room's log needs the server's admin token");
  if (response.status === 429 || response.status >= 500) return new TicklineError(UNAVAILABLE, cause);
  return new TicklineError(typeof code === "string" ? code : "log_not_found", cause);
}

/** Brings a log's bytes to a sink: all at first, and then what a live one has grown by. */
export class Download {
  /** The server says that the log still grows. */
  live = false;
  private request: AbortController | null = null;

  constructor(
    private readonly options: Pick<ReplayOptions, "log" | "adminToken">,
    private readonly sink: LogSink,
  ) {}

  async fetchRest(): Promise<void> {
    const { log } = this.options;
    try {
      if (log instanceof Uint8Array) this.sink.add(log);
      else if (log instanceof Blob) await pour(log.stream(), (bytes) => this.sink.add(bytes));
      else if (IN_NODE && !/^https?:/.test(String(log))) await this.readFile(log);
      else await this.fetchFrom(log);
    } catch (error) {
      throw error instanceof TicklineError
        ? error
        : new TicklineError(UNAVAILABLE, `cannot read the log: ${messageOf(error)}`);
    }
  }

  abort(): void {
    this.request?.abort();
  }

  private async readFile(path: string | URL): Promise<void> {
    const { createReadStream } = await import("node:fs");
    const file = createReadStream(String(path).startsWith("file:") ? new URL(path) : path);
    for await (const bytes of file) this.sink.add(bytes);
  }

  private async fetchFrom(address: string | URL): Promise<void> {
    const request = new AbortController();
    this.request = request;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const wait = () => {
      clearTimeout(timer);
      timer = setTimeout(() => request.abort(new Error("the server has gone quiet")), SILENCE_MS);
    };
    const headers = new Headers();
    if (this.sink.size > 0) headers.set("Range", `bytes=${this.sink.size}-`);
    if (this.options.adminToken) headers.set("Authorization", `Bearer ${this.options.adminToken}`);
    try {
      wait();
      await this.take(await fetch(address, { headers, signal: request.signal, cache: "no-store" }), wait);
    } finally {
      clearTimeout(timer);
      request.abort();
    }
  }

  private async take(response: Response, onBytes: () => void): Promise<void> {
    if (response.status === 416) {
      if (response.headers.get("Content-Range") !== `bytes */${this.sink.size}`) {
        throw new TicklineError("log_rewound", "the server has lost the log's last ticks; open the log again");
      }
    } else if (!response.ok) {
      throw await refusalOf(response);
    } else if (response.body) {
      // A proxy may drop the range, and send it all.
      let known = response.status === 200 ? this.sink.size : 0;
      await pour(response.body, (bytes) => {
        onBytes();
        this.sink.add(bytes.subarray(known));
        known = Math.max(0, known - bytes.length);
      });
    }
    this.live = response.headers.get("Tickline-Log") === "live";
  }
}
