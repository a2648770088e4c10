/// <reference lib="es2024.string" />
import { AskfirstError, type FaultCode } from "../fault.ts";
import { MAX_DEPTH, MAX_REQUEST_BYTES, MAX_VALUES } from "./limits.ts";
import { numberProblem } from "./number.ts";
import { tooManyValues } from "./parse.ts";
import { quote } from "./quote.ts";
import type { Json, JsonObject } from "./value.ts";

/** No unit that `Copier` counts takes more bytes than this: the longest number has 25. */
const MAX_BYTES_PER_UNIT = 32;

/**
 * A deep copy of `value`, equal to what the gate would receive if it were sent over HTTP. What
 * JSON.stringify would silently distort (NaN, a function, a Map) is refused, naming its place.
 */
export function snapshot(value: unknown): Json {
  const copier = new Copier();
  const copy = copier.copy(value, "");
  if (copy === undefined) throw copier.refusal("it is undefined");
  const mayBeTooLarge = copier.units * MAX_BYTES_PER_UNIT > MAX_REQUEST_BYTES;
  if (mayBeTooLarge && Buffer.byteLength(JSON.stringify(copy)) > MAX_REQUEST_BYTES) {
    throw tooLarge();
  }
  return copy;
}

class Copier {
  /** Values and characters so far: a lower bound on the bytes, which ends a huge copy early. */
  units = 0;
  #values = 0;
  readonly #path: (string | number)[] = [];
  readonly #ancestors: object[] = [];

  copy(given: unknown, key: string | number): Json | undefined {
    const value = afterToJson(given, key);
    // In an array, what is missing becomes a null.
    const isKept = value !== undefined || typeof key === "number";
    if (isKept && ++this.#values > MAX_VALUES) throw tooManyValues(MAX_VALUES);
    if (value === undefined) return undefined;
    this.#count(1);
    switch (typeof value) {
      case "boolean":
        return value;
      case "string":
        return this.#string(value);
      case "number":
        return this.#number(value);
      case "object":
        return value === null ? null : this.#container(value);
      default:
        throw this.refusal(`it is a ${typeof value}`);
    }
  }

  refusal(problem: string, code: FaultCode = "invalid_json"): AskfirstError {
    const place = this.#path.map(pathStep).join("").replace(/^\./, "");
    const subject = place === "" ? "The value" : `The value at ${place}`;
    return new AskfirstError(code, `${subject} cannot be sent as JSON: ${problem}.`);
  }

  #count(units: number): void {
    this.units += units;
    if (this.units > MAX_REQUEST_BYTES) throw tooLarge();
  }

  #string(value: string): string {
    this.#count(value.length);
    if (!value.isWellFormed()) throw this.refusal("it holds a lone surrogate");
    return value;
  }

  #number(value: number): number {
    if (!Number.isFinite(value)) throw this.refusal(`it is ${value}`);
    const problem = Math.abs(value) > Number.MAX_SAFE_INTEGER && numberProblem(String(value));
    if (problem) throw this.refusal(problem);
    // JSON.stringify writes -0 as 0.
    return value === 0 ? 0 : value;
  }

  #container(value: object): Json {
    if (this.#ancestors.includes(value)) throw this.refusal("it is a cycle, and contains itself");
    if (this.#ancestors.push(value) > MAX_DEPTH) {
      throw this.refusal(`it is nested deeper than the limit of ${MAX_DEPTH} levels`, "too_deep");
    }
    const copy = Array.isArray(value) ? this.#array(value) : this.#object(value);
    this.#ancestors.pop();
    return copy;
  }

  #array(value: readonly unknown[]): Json[] {
    const copy: Json[] = [];
    for (let index = 0, length = value.length; index < length; index++) {
      this.#path.push(index);
      copy.push(this.copy(value[index], index) ?? null);
      this.#path.pop();
      this.#count(1);
    }
    return copy;
  }

  #object(value: object): Json {
    const tag = Object.prototype.toString.call(value);
    if (tag !== "[object Object]") {
      throw this.refusal(`its type is ${tag.slice("[object ".length, -1)}, not a plain object`);
    }
    const copy: JsonObject = {};
    for (const key of Object.keys(value)) {
      this.#path.push(key);
      const member = this.copy(Reflect.get(value, key), key);
      if (member !== undefined) setOwn(copy, this.#string(key), member);
      this.#path.pop();
    }
    return copy;
  }
}

function afterToJson(value: unknown, key: string | number): unknown {
  if (typeof value !== "object" || value === null) return value;
  const toJson: unknown = Reflect.get(value, "toJSON");
  return typeof toJson === "function" ? toJson.call(value, String(key)) : value;
}

function setOwn(object: JsonObject, key: string, value: Json): void {
  if (key === "__proto__") {
    const ordinary = { value, enumerable: true, writable: true, configurable: true };
    Object.defineProperty(object, key, ordinary);
  } else {
    object[key] = value;
  }
}

function pathStep(step: string | number): string {
  if (typeof step === "number") return `[${step}]`;
  return /^[A-Za-z_]\w{0,79}$/.test(step) ? `.${step}` : `[${quote(step)}]`;
}

function tooLarge(): AskfirstError {
  const limit = `${MAX_REQUEST_BYTES / 1024 / 1024} MiB`;
  return new AskfirstError("too_large", `The value is larger than the limit of ${limit} of JSON.`);
}
