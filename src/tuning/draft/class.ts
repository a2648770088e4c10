import { isJsonObject, type Json } from "../../json/value.ts";
import type { DraftTool } from "./tools.ts";

export interface Suggestion {
  /** Undefined for a tool that the draft cannot place. */
  class: string | undefined;
  /** For the person who checks the draft. It holds only words from the lists below. */
  why: string;
}

const set = (words: string) => new Set(words.split(/\s+/));

const reads = set(`get list search find read lookup look view show describe count calculate
  inspect browse retrieve think`);

/** In order: the first class that has a word of the name takes the tool. */
const classWords = {
  destructive: set(`delete remove drop destroy purge erase wipe truncate clear prune rm force
    overwrite trash discard`),
  money: set(`refund pay payment payments payout charge credit debit money transaction invoice
    purchase buy sell trade withdraw deposit checkout order book reservation wire funds price
    subscription coupon discount`),
  legal: set("sign regulator contract filing"),
  identity: set(`permission permissions role roles password grant revoke ban suspend user account
    member access invite`),
  production: set(`deploy restart reboot terminate shutdown kill scale rollback migrate provision
    run exec execute eval shell bash command sql secret secrets firewall iam install merge push`),
  "write-external": set(`send email mail sms post publish tweet reply forward share notify message
    comment upload calendar`),
  "write-internal": set(`create add update set write edit modify append save move rename copy
    assign label tag close reopen archive commit insert put patch checkout`),
};

/** Verbs that are seldom nouns, so that one anywhere near a read casts doubt on it. */
const changes = set(`delete remove drop destroy purge erase wipe truncate clear prune overwrite
  discard create add update set write edit modify append save move rename insert upsert replace
  reset rotate regenerate generate renew refresh mark acknowledge ack consume pop dequeue claim
  lock lease acquire reserve allocate increment decrement send publish notify upload submit approve
  reject cancel revoke pay charge withdraw deduct execute exec eval run trigger restart kill
  terminate install apply enable disable invalidate burn mint provision sync fix repair archive
  assign activate deactivate subscribe unsubscribe register mutate download`);

/** `get_commit` reads, but in `list_push` and `view_close` the first word is the noun. */
const nounsToo = set("list search view count lookup");
const verbsToo = set(`push put patch close reopen commit merge deploy post share invite grant ban
  join leave start stop transfer refund reindex rebuild flush copy import export restore resize`);

/** `get_or_create`, `get_next_job` and `get_new_token` all begin like reads. */
const doubtfulInName = set("and or then next new fresh");
/** Reading one of these hands the model a secret, or a place where secrets are kept. */
const credentials = set(`password passwords passwd passphrase secret secrets token tokens credential
  credentials otp totp env envs environ environment dotenv key keys apikey keychain keyring vault
  cookie cookies jwt auth config configs configuration clipboard cvv ssn`);
const credentialsInProse =
  /\b(?:passwords?|passphrases?|secrets?|credentials?|cookies?|env(?:ironment)? var(?:iable)?s?|(?:api|private|access|ssh|signing|auth|bearer|session) (?:keys?|tokens?)|connection strings?)\b/;
/** An argument by which the model, not the tool, decides what happens or where data goes. */
const openEnded = set(
  `sql command commands cmd args argv flags script code function js javascript statement method
  action operation op url urls uri uris link href endpoint webhook callback host hostname server`,
);
/** Where a result is put. A format, as in `output_mode`, is no place. */
const outputs = set("output out outfile outdir dest export dump");
const formats = set("format mode type style limit");
const places = set("file files filename filenames filepath path paths dir directory folder");
const aboutFiles = set("file files directory directories dir folder folders path contents");
/** What an argument's description must not speak of. Milder verbs, such as "set", are everywhere. */
const writes = set(`save write overwrite store persist export dump download upload delete remove
  create send execute mark`);
const leavesTrace = set("persist export dump");
const describesReading = new Set([
  ...reads,
  ...set("return fetch query compute provide display give"),
]);
const ofCode = set("git branch repo repository");
const languages = set("sql graphql cypher shell");

export function wordsOf(text: string): string[] {
  return text
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    .filter((word) => word !== "");
}

/**
 * Only `read` lets a call through, so it is the only class that needs evidence: a reading verb
 * leads the name, the description or the server bears that out, and nothing speaks against it.
 * `prefix` is a word that starts every name in the list, such as `slack`.
 */
export function suggestClass(
  tool: DraftTool,
  argumentNames: string[],
  prefix?: string,
): Suggestion {
  const words = wordsOf(tool.name);
  const own = wordsOf(tool.name.replace(/^mcp__.+?__/, ""));
  const [verb = "", second = ""] = withoutBrand(own, prefix);
  if (reads.has(verb)) {
    const doubt =
      nounsToo.has(verb) && verbsToo.has(second)
        ? `"${second}" may be its verb`
        : (doubtAboutRead(tool, words) ?? doubtAboutArguments(tool, own));
    const witness = witnessOfRead(tool, words);
    return doubt || !witness
      ? {
          class: undefined,
          why: `it is named like a read, but ${doubt ?? "only its name says so"}`,
        }
      : { class: "read", why: `its name starts with "${verb}", and ${witness}` };
  }

  const { readOnlyHint, destructiveHint } = tool.annotations ?? {};
  const hint = readOnlyHint === true ? "; its server calls it read-only" : "";
  const placed = placeByWords(words, argumentNames);
  if (
    destructiveHint === true &&
    !hint &&
    (placed?.class ?? "write-internal") === "write-internal"
  ) {
    return { class: "destructive", why: "its server calls it destructive" };
  }
  return { class: placed?.class, why: `${placed?.why ?? "its name says too little"}${hint}` };
}

/** Whether nothing in the name itself speaks against a read. It takes more to draft one. */
export function isNamedLikeRead(name: string, prefix?: string): boolean {
  const words = wordsOf(name);
  const [verb = "", second = ""] = withoutBrand(words, prefix);
  if (!reads.has(verb) || (nounsToo.has(verb) && verbsToo.has(second))) return false;
  return doubtAboutRead({ name }, words) === undefined;
}

function withoutBrand(words: string[], prefix: string | undefined): string[] {
  return words[0] === prefix && isBrand(prefix) ? words.slice(1) : words;
}

/** The first word of `slack_list` says nothing of what it does; that of `close_view` does. */
function isBrand(word = ""): boolean {
  return ![reads, changes, verbsToo, ...Object.values(classWords)].some((each) => each.has(word));
}

function placeByWords(words: string[], argumentNames: string[]): Suggestion | undefined {
  const isOfCode = [...words, ...argumentNames.flatMap(wordsOf)].some((word) => ofCode.has(word));
  for (const [name, known] of Object.entries(classWords)) {
    if (name === "money" && argumentNames.flatMap(wordsOf).includes("amount")) {
      return { class: name, why: "it takes an amount" };
    }
    // A branch is checked out too.
    const word = words.find((each) => known.has(each) && !(each === "checkout" && isOfCode));
    if (word) return { class: name, why: `its name has "${word}"` };
  }
  return undefined;
}

function witnessOfRead({ annotations, description = "" }: DraftTool, name: string[]) {
  if (annotations?.readOnlyHint === true) return "its server calls it read-only";
  const words = wordsOf(description);
  // A description that was made from the name is still the name alone.
  const saysMore = words.some((word) => !name.includes(word));
  return saysMore && verbIn(words.slice(0, 6), describesReading)
    ? "its description agrees"
    : undefined;
}

function doubtAboutRead(tool: DraftTool, words: string[]) {
  const { readOnlyHint, destructiveHint, openWorldHint } = tool.annotations ?? {};
  if (readOnlyHint === false || (destructiveHint === true && readOnlyHint !== true)) {
    return "its server says that it changes things";
  }
  if (openWorldHint === true) return "its server says that it reaches outside";
  if (/[^ -~]/.test(tool.name)) return "its name is not plain ASCII";
  const inName = words.find((word) =>
    [changes, doubtfulInName, credentials, languages].some((each) => each.has(word)),
  );
  if (inName) return `its name has "${inName}"`;
  const prose = wordsOf(tool.description ?? "");
  const said =
    verbIn(prose, changes, languages, leavesTrace) ?? credentialsInProse.exec(prose.join(" "))?.[0];
  return said && `its description speaks of "${said}"`;
}

/** Every property that a schema names, at any depth. */
function propertiesIn(node: Json | undefined): [string, Json][] {
  if (typeof node !== "object" || node === null) return [];
  const own = isJsonObject(node) && isJsonObject(node.properties) ? node.properties : {};
  return [...Object.entries(own), ...Object.values(node).flatMap(propertiesIn)];
}

function doubtAboutArguments({ schema }: DraftTool, name: string[]): string | undefined {
  const readsFiles = name.some((word) => aboutFiles.has(word));
  const all = propertiesIn(schema);
  const has = (wanted: string) => all.some(([argument]) => wordsOf(argument).includes(wanted));
  // With an origin, it is the end of a journey.
  if (has("destination") && !has("origin")) return 'an argument is named with "destination"';
  for (const [argument, node] of all) {
    const words = wordsOf(argument);
    const last = words.at(-1) ?? "";
    const { description, format, type, properties, enum: choices } = isJsonObject(node) ? node : {};
    const named =
      words.find((word) => changes.has(word) || (outputs.has(word) && !formats.has(last))) ??
      [last].find((word) => openEnded.has(word) || (places.has(word) && !readsFiles));
    if (named) return `an argument is named with "${named}"`;
    if (/^(?:uri|url|iri|hostname)/.test(String(format))) return "an argument is an address";
    if (type === "object" && !properties) return "an argument can hold anything";
    const prose = [description, choices].flat().filter((each) => typeof each === "string");
    const said = verbIn(wordsOf(prose.join(" ")), writes, languages);
    if (said) return `an argument speaks of "${said}"`;
  }
  return undefined;
}

const passive = set("is are be been gets get also");

/** "Marks them" and "they are marked" tell of a change; "issues created by" does not. */
function verbIn(words: string[], ...lists: ReadonlySet<string>[]): string | undefined {
  for (const [at, word] of words.entries()) {
    const isPassive = words.slice(Math.max(at - 2, 0), at).some((each) => passive.has(each));
    const ending = isPassive ? /(?:e?s|ing|ed)$/ : /(?:e?s|ing)$/;
    const stem = word.replace(ending, "");
    const forms = [word, stem, `${stem}e`, stem.replace(/(.)\1$/, "$1"), stem.replace(/i$/, "y")];
    const found = forms.find((form) => lists.some((list) => list.has(form)));
    if (found) return found;
  }
  return undefined;
}
