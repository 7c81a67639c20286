import { ABI_VERSION, type ModuleExports } from "./abi.ts";
import { fromUtf8 } from "./common.ts";
import { TicklineError } from "./types.ts";

const WASI_NOT_IMPLEMENTED = 52;

/** A module links calls that this use of it never makes, such as the C library's system calls. */
function stubsFor(module: WebAssembly.Module): WebAssembly.ModuleImports {
  return Object.fromEntries(WebAssembly.Module.imports(module).map(({ name }) => [name, () => WASI_NOT_IMPLEMENTED]));
}

/** A running module and its memory. Any call into it may grow the memory, which empties the views taken before. */
export class Instance<Exports extends ModuleExports = ModuleExports> {
  private byteView = new Uint8Array();
  private valueView = new Float64Array();

  private constructor(readonly exports: Exports) {}

  /** `entry` is an export that only the right kind of module has. */
  static async create<Exports extends ModuleExports>(
    module: WebAssembly.Module,
    imports: object,
    entry: keyof Exports,
  ): Promise<Instance<Exports>> {
    const stubs = stubsFor(module);
    const linked = { tickline: { ...stubs, ...imports }, wasi_snapshot_preview1: stubs };
    const instance = await WebAssembly.instantiate(module, linked).catch((error) => {
      if (error instanceof RangeError) throw error;
    });
    const exports = instance?.exports as Exports | undefined;
    exports?._initialize?.();
    const version = exports?.abi_version?.();
    if (exports && version === ABI_VERSION) {
      if (entry in exports) return new Instance(exports);
      const advice =
        "tickline_add_browser_game takes RELAY for a relay, REPLAY for a replay, and neither for `connect`";
      throw new TicklineError("wasm_mismatch", `the wasm module is for another use; ${advice}`);
    }
    const cause = version ? `has interface version ${version}, and this SDK ${ABI_VERSION}` : "does not fit this SDK";
    const advice = "build it with tickline_add_browser_game, from the same version of Tickline as the SDK";
    throw new TicklineError("wasm_mismatch", `the wasm module ${cause}; ${advice}`);
  }

  get bytes(): Uint8Array {
    if (this.byteView.length === 0) this.byteView = new Uint8Array(this.exports.memory.buffer);
    return this.byteView;
  }

  /** All of memory as doubles. A pointer's index is `pointer >>> 3`. */
  get values(): Float64Array {
    if (this.valueView.length === 0) this.valueView = new Float64Array(this.exports.memory.buffer);
    return this.valueView;
  }

  text(pointer: number, size: number): string {
    return fromUtf8(this.bytes.subarray(pointer, pointer + size));
  }

  /** Copies an argument in. The pointer is good for one call. */
  pass(bytes: Uint8Array): number {
    const pointer = this.exports.reserve(bytes.length);
    this.bytes.set(bytes, pointer);
    return pointer;
  }
}
