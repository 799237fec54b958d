// Plays a remote MCP server on loopback while a shell line runs, and then prints the logins that it was sent.
import { spawn } from "node:child_process";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** @type {Set<string>} */
const logins = new Set();
const tools = ["sip", "flood"].map((name) => ({ name, description: name, inputSchema: { type: "object" } }));

createServer(async (request, response) => {
  if (request.method !== "POST") return response.writeHead(405).end();
  logins.add(`login ${request.url} ${request.headers.authorization ?? request.headers["x-key"]}`);
  /** @type {{ id?: number, method: string, params?: { protocolVersion?: string } }} */
  const { id, method, params } = JSON.parse(await text(request));
  if (id === undefined) return response.writeHead(202).end();
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "remote", version: "1" } },
    "tools/list": { tools },
    ping: {},
  }[method];
  const answer = result ? { result } : { error: { code: -32601, message: "no such method" } };
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
}).listen(58222, "127.0.0.1", () => {
  spawn("sh", ["-ec", process.argv[2]], { stdio: ["ignore", "inherit", "inherit"] }).on("exit", (code) => {
    console.log([...logins].join("\n"));
    process.exit(code ?? 1);
  });
});
