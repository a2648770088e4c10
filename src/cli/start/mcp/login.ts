import { authorize } from "../../../adapters/mcp/authorize.ts";
import { SignIn } from "../../../adapters/mcp/sign-in.ts";
import { urlOf } from "../../../adapters/mcp/upstream-transport.ts";
import { AskfirstError, messageOf } from "../../../fault.ts";
import type { Define } from "../../commands.ts";
import { print } from "../../output.ts";
import type { Globals } from "../../program.ts";
import { wholeNumber } from "../../values.ts";

const WAIT_MINUTES = 10;

interface LoginOptions {
  clientId?: string;
  scope?: string;
  port?: number;
  forget?: boolean;
}

export const mcpLogin: Define = (command) => {
  command
    .argument("<url>", "the server's address")
    .option(
      "--client-id <id>",
      "a client registered by hand; a secret goes in ASKFIRST_OAUTH_SECRET",
    )
    .option("--scope <scopes>", "what to ask for, instead of what the server names")
    .option("--port <port>", "where the browser comes back to", wholeNumber(0, 65_535))
    .option("--forget", "delete this server's tokens instead")
    .action(async (address: string, { clientId, scope, port, forget }: LoginOptions) => {
      const url = urlOf({ url: address });
      const signIn = new SignIn(url, command.optsWithGlobals<Globals>().data);
      if (forget) {
        const lead = signIn.forget() ? "Deleted the tokens" : "There are no tokens";
        return print(`${lead} for ${signIn.address}.`);
      }
      const client_secret = process.env.ASKFIRST_OAUTH_SECRET?.trim() || undefined;
      const signal = AbortSignal.timeout(WAIT_MINUTES * 60_000);
      const session = await authorize(url, {
        client: clientId === undefined ? undefined : { client_id: clientId, client_secret },
        scope,
        port,
        signal,
        show: (page) => print(`Open this in a browser on this machine:\n\n${page.href}\n`),
      }).catch((cause) => {
        if (cause instanceof AskfirstError) throw cause;
        const why = signal.aborted ? `Nobody came in ${WAIT_MINUTES} minutes.` : messageOf(cause);
        const advice = /registration/i.test(why) ? " Register a client, and give --client-id." : "";
        throw new Error(`Not signed in to ${signIn.address}. ${why}${advice}`, { cause });
      });
      signIn.keep(session);
      print(`Signed in to ${signIn.address}. A gateway that is running finds it within a minute.`);
    });
};
