import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import ignore, { type Ignore } from "ignore";

/** In the order in which ripgrep lets one overrule another, the strongest last. */
const NAMES = [".git/info/exclude", ".gitignore", ".ignore", ".rgignore"];
const GITS_OWN = 2;

const LARGEST_FILE = 256 * 1024;

interface Layer {
  folder: string;
  rank: number;
  rules: Ignore;
}

/** The ignore files that hold inside one folder, as ripgrep reads them. */
export class IgnoreFiles {
  readonly #layers: readonly Layer[];
  readonly #inRepository: boolean;

  private constructor(layers: readonly Layer[], inRepository: boolean) {
    this.#layers = layers;
    this.#inRepository = inRepository;
  }

  static above(folder: string): IgnoreFiles {
    const parent = dirname(folder);
    if (parent === folder) return new IgnoreFiles([], false);
    return IgnoreFiles.above(parent).inside(parent, (name) => existsSync(join(parent, name)));
  }

  inside(folder: string, has: (name: string) => boolean): IgnoreFiles {
    const isRepository = has(".git");
    const inRepository = this.#inRepository || isRepository;
    // A folder that is searched although a layer ignores it is not ignored all the way down.
    const kept = this.#layers.filter(
      (layer) => !(isRepository && layer.rank < GITS_OWN) && !test(layer, folder, true).ignored,
    );
    const own = NAMES.flatMap((name, rank) => {
      const counts = has(name.split("/")[0] ?? "") && (inRepository || rank >= GITS_OWN);
      return counts ? [{ folder, rank, rules: rulesIn(join(folder, name)) }] : [];
    });
    const layers = [...own, ...kept].sort((a, b) => b.rank - a.rank);
    return new IgnoreFiles(layers, inRepository);
  }

  /** True if a rule ignores it, false if one takes it back, and undefined if none speaks of it. */
  verdict(path: string, isFolder: boolean): boolean | undefined {
    for (const layer of this.#layers) {
      const { ignored, unignored } = test(layer, path, isFolder);
      if (ignored || unignored) return ignored;
    }
    return undefined;
  }
}

function test({ folder, rules }: Layer, path: string, isFolder: boolean) {
  return rules.test(relative(folder, path) + (isFolder ? "/" : ""));
}

/** One that cannot be read may take anything back. */
function rulesIn(file: string): Ignore {
  const rules = ignore({ ignorecase: false, allowRelativePaths: true });
  try {
    const stats = statSync(file);
    if (!stats.isFile() || stats.size > LARGEST_FILE) return rules.add("!*");
    return rules.add(readFileSync(file, "utf8"));
  } catch {
    return rules;
  }
}
