// Starts `roleindex ARGS...` with the official TypeScript MCP client, makes the calls in
// $CALLS, and prints the tools and the answers as JSON.
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const client = new Client({ name: "test", version: "1" });
const env = /** @type {Record<string, string>} */ (process.env);
await client.connect(new StdioClientTransport({ command: "roleindex", args: process.argv.slice(2), env }));
const { tools } = await client.listTools();
/** @type {{ name: string, arguments: Record<string, string | number> }[]} */
const calls = JSON.parse(env.CALLS);
/** @type {Awaited<ReturnType<Client["callTool"]>>[]} */
const results = [];
for (const call of calls) results.push(await client.callTool(call));
await client.close();
console.log(JSON.stringify({ tools, results }));
