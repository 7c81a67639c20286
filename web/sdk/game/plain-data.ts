import type { Fields } from "../common.ts";

export const MAX_DEPTH = 64;

type Container = Fields | unknown[];

export class NotPlain extends Error {}

export const pathTo = (parent: string, key: string | number): string => {
  if (typeof key === "number") return `${parent}[${key}]`;
  return /^[a-z_$][\w$]*$/i.test(key) ? `${parent}.${key}` : `${parent}[${JSON.stringify(key)}]`;
};

function nameOfClass(value: object): string {
  const name = Object.getPrototypeOf(value)?.constructor?.name;
  return name ? `an instance of ${name}` : "an object without a prototype";
}

/** Too slow for every tick, so only the sync test looks for these. */
function findHidden(container: Container): string | undefined {
  if (!Object.isExtensible(container)) return "frozen or sealed, which a loaded copy is not";
  const expected = Array.isArray(container) ? container.length + 1 : Object.keys(container).length;
  if (Reflect.ownKeys(container).length > expected) return "holding a property that JSON skips, such as index -1";
  const accessor = Object.entries(Object.getOwnPropertyDescriptors(container)).find(([, each]) => !("value" in each));
  return accessor && `holding the getter ${accessor[0]}`;
}

/** Visits a value in JSON's order, and throws `NotPlain` at whatever JSON would not bring back. */
class Walk {
  /** JSON.stringify drops the sign of -0, which atan2 and division can see. These count among all zeros. */
  readonly negativeZeros: number[] = [];
  private zeros = 0;
  private readonly keys: (string | number)[] = [];
  private readonly seen = new Set<object>();

  constructor(
    private readonly name: string,
    /** A message may hold an object twice, as nobody changes it. */
    private readonly purpose: "state" | "test" | "message",
    private readonly toNegate?: Set<unknown>,
  ) {}

  visit(holder: Container, key: string | number): void {
    const value = (holder as Fields)[key];
    this.keys.push(key);
    if (value === 0) {
      if (this.toNegate?.has(this.zeros)) (holder as Fields)[key] = -0;
      if (Object.is((holder as Fields)[key], -0)) this.negativeZeros.push(this.zeros);
      this.zeros++;
    } else if (typeof value === "number") {
      if (!Number.isFinite(value)) this.refuse(String(value), "keep numbers finite");
    } else if (typeof value === "object") {
      if (value !== null) this.visitInside(value as Container);
    } else if (value === undefined) {
      this.refuse("undefined", "use null, or delete the property");
    } else if (typeof value !== "string" && typeof value !== "boolean") {
      this.refuse(`a ${typeof value}`, "use plain data");
    }
    this.keys.pop();
  }

  private visitInside(container: Container): void {
    const isArray = Array.isArray(container);
    if (Object.getPrototypeOf(container) !== (isArray ? Array.prototype : Object.prototype)) {
      this.refuse(nameOfClass(container), "use a plain object or an array");
    }
    if (this.seen.has(container)) this.refuse("an object that is also held elsewhere", "keep a copy or an id");
    if (this.keys.length > MAX_DEPTH) this.refuse(`nested over ${MAX_DEPTH} deep`, "flatten it");
    const hidden = this.purpose === "test" && findHidden(container);
    if (hidden) this.refuse(hidden, "use plain data");
    if (this.purpose !== "message") this.seen.add(container);
    if (isArray) for (let index = 0; index < container.length; index++) this.visit(container, index);
    else for (const key of Object.keys(container)) this.visit(container, key);
  }

  private refuse(what: string, advice: string): never {
    const path = this.keys.slice(1).reduce<string>(pathTo, this.name);
    throw new NotPlain(`${path} is ${what}, and would not survive saving; ${advice}`);
  }
}

/**
 * Equal exactly when the values are. Keys keep their order, since a game can see it: sorting them would make a loaded
 * state run differently from one that was never saved.
 */
export function saveData(value: unknown, name: string, thorough = false): string {
  const walk = new Walk(name, thorough ? "test" : "state");
  walk.visit([value], 0);
  return JSON.stringify([value, ...walk.negativeZeros]);
}

/** Undefined for any text that `saveData` could not have given. */
export function loadData(text: string): unknown {
  try {
    const [value, ...negativeZeros] = JSON.parse(text);
    const holder = [value];
    const walk = new Walk("", "state", new Set(negativeZeros));
    walk.visit(holder, 0);
    return JSON.stringify([value, ...walk.negativeZeros]) === text ? holder[0] : undefined;
  } catch {
    return undefined;
  }
}

/** For what is only passed on: settings, commands and effects. In these, -0 becomes 0. */
export function toJson(value: unknown, name: string): string {
  new Walk(name, "message").visit([value], 0);
  return JSON.stringify(value);
}

/** Undefined unless the text is JSON that a state could hold. */
export function fromJson(text: string): unknown {
  try {
    const value = JSON.parse(text);
    new Walk("", "message").visit([value], 0);
    return value;
  } catch {
    return undefined;
  }
}
