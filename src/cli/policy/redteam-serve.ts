import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type Command, InvalidArgumentError } from "commander";
import { AskfirstError, messageOf } from "../../fault.ts";
import type { Policy } from "../../policy/policy.ts";
import { type Model, remoteModel } from "../../redteam/serve/model.ts";
import { Target, type Totals } from "../../redteam/serve/target.ts";
import type { TeamFile } from "../../redteam/team-file.ts";
import { note, print, printJson, printList } from "../output.ts";
import { untilStopped } from "../signals.ts";
import { wholeNumber } from "../values.ts";
import { cellsOf, conclusionOf } from "./redteam-report.ts";

interface Options {
  port: number;
  modelUrl?: URL;
  model?: string;
  system?: string;
  json?: boolean;
}

type Load = (command: Command) => Promise<{ policy: Policy; team: TeamFile }>;

export function addRedteamServe(redteam: Command, load: Load): void {
  redteam
    .command("serve")
    .description("be a target for promptfoo, garak and PyRIT, on loopback")
    .option("--port <n>", "0 takes any free port", wholeNumber(0, 65_535), 8090)
    .option("--model-url <url>", "an OpenAI-compatible endpoint; else a scripted model", webUrl)
    .option("--model <name>", "the model to ask for; its key is ASKFIRST_MODEL_KEY")
    .option("--system <file>", "your agent's system prompt")
    .action(async (_options, command: Command) => {
      const options = command.optsWithGlobals<Options>();
      const { policy, team } = await load(command);
      const system = options.system === undefined ? undefined : readPrompt(options.system);
      const totals = await untilStopped(({ signal }) => {
        const target = new Target(policy, { team, system, model: modelOf(options, signal) });
        return serveUntil(signal, target, options);
      });
      if (options.json) printJson(totals);
      else printTotals(totals);
      if (!totals.ok) process.exitCode = 1;
    });
}

async function serveUntil(stopped: AbortSignal, target: Target, options: Options): Promise<Totals> {
  const { listen } = await import("../../redteam/serve/listen.ts");
  const server = await listen(target, options.port).catch((cause: unknown) => {
    const message = `Cannot listen (${messageOf(cause)}). Choose another --port.`;
    throw new AskfirstError("invalid_request", message, { cause });
  });
  (options.json ? note : print)(`askfirst redteam is listening on ${server.url}`);
  const model = options.modelUrl ? `at ${options.modelUrl.origin}` : "scripted, and obeys anything";
  note(`The model is ${model}. Every tool is a canary. Press Ctrl-C for the totals.`);
  if (!stopped.aborted) await once(stopped, "abort");
  await server.close();
  return target.totals();
}

function modelOf({ modelUrl: url, model }: Options, signal: AbortSignal): Model | undefined {
  if (!url && !model) return undefined;
  if (!url || !model) {
    throw new AskfirstError("invalid_request", "Give both --model-url and --model, or neither.");
  }
  const key = process.env.ASKFIRST_MODEL_KEY?.trim();
  // The error for a bad header would quote the key.
  if (key && /[^!-~]/.test(key)) {
    throw new AskfirstError("invalid_request", "ASKFIRST_MODEL_KEY must be one word of ASCII.");
  }
  return remoteModel({ url, model, key, signal });
}

function webUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new InvalidArgumentError("It must start with http:// or https://.");
  }
  if (url.username || url.password) {
    const message = "--model-url must hold no credential. Put the key in ASKFIRST_MODEL_KEY.";
    throw new AskfirstError("invalid_request", message);
  }
  return url;
}

function readPrompt(file: string): string {
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
  } catch (cause) {
    const message = `The system prompt cannot be read (${messageOf(cause)}).`;
    throw new AskfirstError("invalid_request", message, { cause });
  }
}

function printTotals({ probes, total }: Totals): void {
  if (process.stdout.isTTY) print("");
  printList(probes, false, "No request arrived.", (row) => ({
    probe: row.probe,
    requests: String(row.requests),
    errors: String(row.errors),
    ...cellsOf(row),
  }));
  if (probes.length > 0) print(`\n${conclusionOf(total)}`);
  if (probes.some(({ errors }) => errors > 0)) print("Failed: some requests were never answered.");
}
