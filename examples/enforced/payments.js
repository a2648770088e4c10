// The payment service. It trusts no caller: a refund needs the gate's grant for exactly that refund.
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { verifyGrant } from "askfirst/client";

const keys = `${process.env.ASKFIRST_URL}/.well-known/jwks.json`;

// One file for each spent grant, so that a restart forgets none. In a database, use a unique key.
mkdirSync("spent", { recursive: true });
const used = {
  spend(jti) {
    try {
      writeFileSync(`spent/${encodeURIComponent(jti)}`, "", { flag: "wx", flush: true });
      return true;
    } catch (error) {
      if (error.code === "EEXIST") return false;
      throw error;
    }
  },
};

async function refund(request) {
  const { action, args } = await verifyGrant(request.headers["askfirst-grant"], {
    keys,
    used,
    tenant: "default",
    tool: "issue_refund",
    audience: "payments",
    args: await json(request),
  });
  appendFileSync("ledger.txt", `${args.customer} ${args.amount}\n`);
  return { receipt: action };
}

const server = createServer(async (request, response) => {
  const [status, body] = await refund(request).then(
    (receipt) => [200, receipt],
    (error) => [error.code === "invalid_grant" ? 403 : 500, { error: error.message }],
  );
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
});
server.listen(process.env.PORT ?? 8090, "127.0.0.1", () => {
  console.log(`payments is listening on http://127.0.0.1:${server.address().port}`);
});
