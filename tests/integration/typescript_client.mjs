// Two clients of the official TypeScript SDK share one memory. Prints what they were told, as JSON.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

const [command, url, token] = process.argv.slice(2);

async function connect(name, transport) {
  const client = new Client({ name, version: "1" });
  await client.connect(transport);
  return client;
}

async function call(client, name, input) {
  return (await client.callTool({ name, arguments: input })).structuredContent;
}

const first = await connect("first", new StdioClientTransport({ command, args: ["mcp"], env: process.env }));
const requestInit = { headers: { Authorization: `Bearer ${token}` } };
const second = await connect("second", new StreamableHTTPClientTransport(new URL(url), { requestInit }));
const told = {
  tools: (await first.listTools()).tools.length,
  junk: await call(first, "save_memory", { text: "Thanks, that was helpful!" }),
  kept: await call(first, "save_memory", { text: "User lives in Zwolle" }),
  replaced: await call(second, "save_memory", { text: "User moved to Quedlinburg" }),
  recalled: await call(first, "recall_memory", { query: "Where does the user live?" }),
};
await Promise.all([first.close(), second.close()]);
console.log(JSON.stringify(told));
