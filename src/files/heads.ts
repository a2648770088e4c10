import {
  closeSync,
  constants,
  existsSync,
  mkdirSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  rmSync,
  writeSync,
} from "node:fs";
import { join, resolve } from "node:path";
import { sha256 } from "../grants/digest.ts";

/** How far a tenant's log is known to have come. */
export interface SeenHead {
  tenant: string;
  seq: number;
  hash: string;
  /** The store's last restore, or 0. A later one starts the count afresh. */
  restoredAt: number;
}

/** Room for a file's first line, whatever the tenant's name. */
const start = Buffer.alloc(4096);

/**
 * What a data folder knows of one store: a small file for each tenant. A head is written only once
 * its commit is durable, and is not synced. After a kill or a power cut it may thus be old or torn,
 * and then proves less, but it is never ahead of a healthy store.
 */
export class HeadFiles {
  readonly folder: string;
  /** By tenant: its file, and the line that this process last wrote there. */
  readonly #written = new Map<string, { file: string; line: string; head: SeenHead }>();
  #made = false;

  constructor(data: string, store: string) {
    this.folder = resolve(data, "heads", store);
  }

  read(): SeenHead[] {
    if (!existsSync(this.folder)) return [];
    return readdirSync(this.folder).flatMap(
      (name) => parse(readFileSync(join(this.folder, name), "utf8")) ?? [],
    );
  }

  write(head: SeenHead): void {
    if (!this.#made) mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    this.#made = false;
    const last = this.#written.get(head.tenant);
    const file = last?.file ?? join(this.folder, sha256(head.tenant));
    const descriptor = openSync(file, constants.O_RDWR | constants.O_CREAT, 0o600);
    this.#made = true;
    try {
      // Another process may have committed later and written first.
      const found = start.toString("utf8", 0, readSync(descriptor, start, 0, start.length, 0));
      const known = last && found.startsWith(last.line) ? last.head : parse(found);
      if (known && (known.restoredAt - head.restoredAt || known.seq - head.seq) > 0) return;
      const text = JSON.stringify(head);
      const line = `${sha256(text)}\t${text}\n`;
      writeSync(descriptor, line, 0);
      this.#written.set(head.tenant, { file, line, head });
    } finally {
      closeSync(descriptor);
    }
  }

  forget(): void {
    rmSync(this.folder, { recursive: true, force: true });
    this.#made = false;
  }
}

function parse(content: string): SeenHead | undefined {
  const [sum, text = ""] = content.split(/[\t\n]/);
  return sum === sha256(text) ? JSON.parse(text) : undefined;
}
