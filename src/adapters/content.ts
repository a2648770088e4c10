import { isJsonObject, type Json } from "../json/value.ts";
import { structureOf } from "../policy/origins/returns.ts";

const isBlock = (block: Json) => isJsonObject(block) && BLOCKS.includes(String(block.type));
const BLOCKS = ["text", "image", "image_url", "audio", "resource", "resource_link"];

/** An MCP resource's contents, as the blocks in which a tool would return them. */
function blocksOf(contents: Json | undefined): Json | undefined {
  if (!Array.isArray(contents)) return undefined;
  return contents.map((resource) => ({ type: "resource", resource }));
}

/** What a tool returned, out of the content blocks in which MCP and LangChain carry it. */
export function returnedIn(result: Json | undefined): Json {
  if (isJsonObject(result) && result.structuredContent !== undefined) {
    return result.structuredContent;
  }
  const blocks = isJsonObject(result) ? (result.content ?? blocksOf(result.contents)) : result;
  if (!Array.isArray(blocks) || !blocks.every(isBlock)) return result ?? null;
  const texts = blocks.filter(isJsonObject).flatMap(({ text, resource }) => {
    const own = isJsonObject(resource) ? resource.text : text;
    return typeof own === "string" ? [own] : [];
  });
  if (texts.length === 1) return texts.join();
  // Some servers send each item of a list as a block, and others put prose around their JSON.
  const values = texts.map(structureOf).filter((value) => typeof value === "object");
  if (values.length === texts.length) return values;
  const [only, another] = values;
  return only && !another ? only : texts.join("\n");
}
