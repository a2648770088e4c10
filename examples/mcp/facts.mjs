/** Tells the policy whether the file that a call would change is marked as generated. */
export default async function facts({ tool, args }, upstream) {
  if (tool !== "write_file" && tool !== "edit_file") return undefined;
  const { isError, content } = await upstream.read("read_text_file", { path: args.path, head: 1 });
  return { locked: !isError && content[0].text.includes("DO NOT EDIT") };
}
