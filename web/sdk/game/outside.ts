/** Engines may round these differently. */
const INEXACT =
  "acos acosh asin asinh atan atan2 atanh cbrt cos cosh exp expm1 hypot log log10 log1p log2 pow sin sinh tan tanh";

const ADVICE = { random: "use tick.random", clock: "count ticks", maths: "use the SDK's `maths`" };

/** Notes a game's calls to what differs between machines. */
export class OutsideWatch {
  /** The first since this was last cleared, with advice. */
  call: string | null = null;
  private hours = 0;
  private readonly undo: (() => void)[] = [];

  /** Replaces some globals while `work` runs. The clock jumps at each reading, so that any use of it shows. */
  static during<Result>(withMaths: boolean, work: (watch: OutsideWatch) => Result): Result {
    const watch = new OutsideWatch();
    try {
      watch.install(withMaths);
      return work(watch);
    } finally {
      for (const undo of watch.undo.reverse()) undo();
    }
  }

  private install(withMaths: boolean): void {
    const clock = (time: unknown) => (time as number) + ++this.hours * 3_601_001;
    this.spy(Math, "Math", "random", ADVICE.random);
    this.spy(Date, "Date", "now", ADVICE.clock, clock);
    this.spy(performance, "performance", "now", ADVICE.clock, clock);
    for (const name of withMaths ? INEXACT.split(" ") : []) this.spy(Math, "Math", name, ADVICE.maths);
    const construct = (real: DateConstructor, given: unknown[]) => {
      if (given.length === 0) this.call ??= `new Date(); ${ADVICE.clock}`;
      return Reflect.construct(real, given.length > 0 ? given : [real.now()]);
    };
    this.replace(globalThis, "Date", new Proxy(Date, { construct }));
  }

  private spy(owner: object, ownerName: string, name: string, advice: string, alter = (value: unknown) => value): void {
    const real = Reflect.get(owner, name);
    this.replace(owner, name, (...given: unknown[]) => {
      this.call ??= `${ownerName}.${name}; ${advice}`;
      return alter(real.apply(owner, given));
    });
  }

  /** Where globals are frozen this does nothing, and the comparison of runs is the only check. */
  private replace(owner: object, name: string, value: unknown): void {
    const before = Object.getOwnPropertyDescriptor(owner, name);
    Reflect.defineProperty(owner, name, { value, configurable: true, writable: true });
    this.undo.push(() => (before ? Reflect.defineProperty(owner, name, before) : Reflect.deleteProperty(owner, name)));
  }
}
