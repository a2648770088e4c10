import { Socket } from "node:net";

/** Every host outside this machine that the process tried to reach. Each try also throws. */
export const strayHosts = [];

process.env.OPENAI_AGENTS_DISABLE_TRACING = "1";
for (const name of Object.keys(process.env)) {
  if (/^(LANGSMITH|LANGCHAIN)_/.test(name)) delete process.env[name];
}

const { connect } = Socket.prototype;
Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat();
  const host = first?.host ?? (typeof second === "string" ? second : "localhost");
  if (["localhost", "127.0.0.1", "::1"].includes(host)) return connect.apply(this, args);
  strayHosts.push(host);
  process.exitCode = 1;
  throw new Error(`A test tried to reach ${host}.`);
};
