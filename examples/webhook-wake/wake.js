// The agent's second half. It keeps no state, so it could as well be a serverless function.
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { runExecutorOnce } from "askfirst/client";
import { Webhook } from "standardwebhooks";

const { ASKFIRST_URL: url, ASKFIRST_KEY: key, ASKFIRST_WEBHOOK_SECRET, PORT = 8081 } = process.env;
const webhook = new Webhook(ASKFIRST_WEBHOOK_SECRET);

const handlers = {
  issue_refund({ customer, amount }) {
    console.log(`Refunded ${amount} to ${customer}.`);
    return { receipt: "r_1" };
  },
};

const endings = ["succeeded", "failed", "unknown", "rejected", "expired", "cancelled", "blocked"];

async function wake({ type, data }) {
  // The event only wakes. The claim decides what runs, so an event that comes twice runs it once.
  if (type === "action.approved") await runExecutorOnce({ url, key, handlers });
  // A real agent would load the conversation of `data.run` here, and give the model this message.
  if (endings.some((state) => type === `action.${state}`)) {
    console.log(`Resuming ${data.run}: ${data.message}`);
  }
}

const server = createServer(async (request, response) => {
  let event;
  try {
    event = webhook.verify(await text(request), request.headers);
    await wake(event);
    response.writeHead(204).end();
  } catch (error) {
    // Anything but a 2xx makes the gate send the event again.
    console.error(error.message);
    response.writeHead(event ? 500 : 401).end();
  }
});
server.listen(PORT, "127.0.0.1", () => console.log(`Listening on port ${server.address().port}`));
