/** Numbers that a trip through JSON.parse and JSON.stringify would change. */
export const NUMBERS =
  '{"id":1234567890123456789,"more":[1.0,-0,1E2,1e400,0.12345678901234567890123],"text":"\\"1.0"}';
export const BOUND = '"maximum":9223372036854775807';

const inputSchema = `{"type":"object","properties":{"n":{"type":"number",${BOUND}}}}`;
const results = {
  initialize:
    '{"protocolVersion":"2025-11-25","capabilities":{"tools":{},"resources":{}},"serverInfo":{"name":"n","version":"1"}}',
  "tools/list": `{"tools":[{"name":"look_up","inputSchema":${inputSchema}},{"name":"wipe","inputSchema":${inputSchema}}]}`,
  "tools/call": `{"content":[],"structuredContent":${NUMBERS}}`,
  "resources/read": `{"contents":[],"_meta":${NUMBERS}}`,
};

export function answerTo(line: string): string | undefined {
  const { id, method } = JSON.parse(line);
  if (id === undefined) return undefined;
  const start = `{"jsonrpc":"2.0","id":${id}`;
  if (method === "echo") return `${start},"result":{"heard":${JSON.stringify(line)}}}`;
  if (results[method]) return `${start},"result":${results[method]}}`;
  return `${start},"error":{"code":-32602.0,"message":"No.","data":${NUMBERS}}}`;
}
