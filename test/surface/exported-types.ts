import { readFileSync } from "node:fs";
import { join } from "node:path";
import { SyntaxKind } from "typescript/ast";
import { API, SymbolFlags, TypeFormatFlags } from "typescript/sync";

const EXPANDED = TypeFormatFlags.InTypeAlias | TypeFormatFlags.NoTruncation;
const SIGNATURES = [
  SyntaxKind.FunctionDeclaration,
  SyntaxKind.MethodSignature,
  SyntaxKind.Constructor,
];

/**
 * Reads a build's declarations. `text` lists each import path's names, then every declaration that
 * they reach. `unnamed` are the types in a function's or method's signature that no path exports.
 */
export function exportedTypes(folder) {
  const { exports } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const entries = Object.entries(exports).filter(([, { types }]) => types);
  const api = new API({ cwd: folder });
  try {
    const files = entries.map(([, { types }]) => join(folder, types));
    const { options } = api.parseCommandLine([
      "--module",
      "nodenext",
      "--types",
      "node",
      "--strict",
    ]);
    const program = api.createProgram(files, options);
    const paths = entries.map(([path]) => join("askfirst", path));
    return describe(program.getProject().checker, join(folder, "dist"), paths, files);
  } finally {
    api.close();
  }
}

function describe(checker, dist, paths, files) {
  const resolved = (symbol) =>
    symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  const declarations = new Map();
  const inSignatures = new Set();

  function visit(symbol) {
    if (declarations.has(symbol)) return;
    declarations.set(symbol, "");
    const nodes = symbol.declarations.map((handle) => handle.resolve());
    const written = nodes.map(withoutComments).join("\n");
    // An input's type is derived from its validator, which is no part of the surface.
    if (/\bz\.(input|output|infer)</.test(written)) {
      const type = checker.getDeclaredTypeOfSymbol(symbol);
      declarations.set(
        symbol,
        `type ${symbol.name} = ${checker.typeToString(type, undefined, EXPANDED)};`,
      );
      return;
    }
    declarations.set(symbol, written);
    for (const node of nodes) follow(node, false);
  }

  function follow(node, inSignature) {
    const name = node.typeName ?? node.exprName ?? node.qualifier ?? heritageOf(node);
    const symbol = name && resolved(checker.getSymbolAtLocation(name));
    const isOurs = symbol?.declarations[0]?.path.toLowerCase().startsWith(dist.toLowerCase());
    if (isOurs && !(symbol.flags & SymbolFlags.TypeParameter)) {
      if (inSignature) inSignatures.add(symbol);
      visit(symbol);
    }
    node.forEachChild((child) => void follow(child, inSignature || SIGNATURES.includes(node.kind)));
  }

  const exported = new Set();
  const lists = files.map((file, index) => {
    const symbols = checker.getExportsOfModule(checker.getSymbolOfSourceFile(file)).map(resolved);
    for (const symbol of symbols) {
      exported.add(symbol);
      visit(symbol);
    }
    const names = symbols.map(({ name, flags }) =>
      flags & SymbolFlags.Value ? name : `type ${name}`,
    );
    return [`# ${paths[index]}`, ...names.sort()].join("\n");
  });
  const texts = (isExported) =>
    [...declarations]
      .filter(([symbol]) => exported.has(symbol) === isExported)
      .map(([{ name }, text]) => [name, text])
      .sort()
      .map(([, text]) => text);
  const parts = [
    ...lists,
    "# Declarations",
    ...texts(true),
    "# Parts of those, not exported by name",
    ...texts(false),
  ];
  return {
    text: `${parts.join("\n\n")}\n`,
    unnamed: [...inSignatures].filter((symbol) => !exported.has(symbol)).map(({ name }) => name),
  };
}

function heritageOf(node) {
  return node.kind === SyntaxKind.ExpressionWithTypeArguments ? node.expression : undefined;
}

function withoutComments(node) {
  return node
    .getText()
    .replace(/^ *\/\*\*.*?\*\/\n/gms, "")
    .replace(/^(export )?(declare )?/, "")
    .replace(/import\("\.[^"]*"\)\./g, "");
}
