// A server on stdio that writes its JSON by hand.
import { createInterface } from "node:readline";
import { answerTo } from "../numbers.ts";

for await (const line of createInterface({ input: process.stdin })) {
  const answer = answerTo(line);
  if (answer) console.log(answer);
}
