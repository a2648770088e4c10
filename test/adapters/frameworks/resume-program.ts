// Resumes a saved conversation in a process of its own, once it is told to go.
import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { connect } from "../../../src/client/index.ts";
import { frameworks } from "./index.ts";

const { name, url, key, effects, ...rest } = JSON.parse(readFileSync(process.argv[2], "utf8"));
const converse = await frameworks[name]();
console.log("ready");
await once(process.stdin, "data");
process.stdin.destroy();
const effect = (line) => appendFileSync(effects, `${line}\n`);
const { seen } = await converse({ ...rest, client: connect({ url, key }), effect });
console.log(JSON.stringify(seen));
