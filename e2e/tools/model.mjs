// Plays the model on loopback while a shell line runs an agent. The model makes the tool calls
// in $CALLS, one in each turn. Every request that it gets is appended to requests.jsonl.
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** @type {{ name: string, input: object }[]} */
const calls = JSON.parse(process.env.CALLS ?? "[]");

/** @param {import("node:http").ServerResponse} response @param {{ type: string }[]} events */
function stream(response, events) {
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of events) response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  response.end();
}

/** Answers in the protocol that Codex speaks. @param {import("node:http").ServerResponse} response */
function respond(response) {
  const call = calls.shift();
  const item = call
    ? { type: "function_call", call_id: `call${calls.length}`, name: call.name, arguments: JSON.stringify(call.input) }
    : { type: "message", role: "assistant", content: [{ type: "output_text", text: "done" }] };
  stream(response, [{ type: "response.output_item.done", item }, { type: "response.completed", response: { id: "response" } }]);
}

const server = createServer(async (request, response) => {
  const body = await text(request);
  appendFileSync(`${process.env.HOME}/requests.jsonl`, body + "\n");
  if (request.url === "/v1/responses") return respond(response);
  if (!/^\/v1\/messages(\?|$)/.test(request.url ?? "")) return response.writeHead(404).end();
  /** @type {{ model: string, tools?: object[] }} */
  const { model, tools } = JSON.parse(body);
  const call = tools?.length ? calls.shift() : undefined;
  const [block, delta] = call
    ? [{ type: "tool_use", id: `call${calls.length}`, name: call.name, input: {} }, { type: "input_json_delta", partial_json: JSON.stringify(call.input) }]
    : [{ type: "text", text: "" }, { type: "text_delta", text: "done" }];
  const usage = { input_tokens: 1, output_tokens: 1 };
  stream(response, [
    { type: "message_start", message: { id: `message${Date.now()}`, type: "message", role: "assistant", model, content: [], usage } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ]);
}).listen(0, "127.0.0.1", () => {
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const env = { ...process.env, ANTHROPIC_BASE_URL: `http://127.0.0.1:${port}`, ANTHROPIC_API_KEY: "test", CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" };
  spawn("sh", ["-ec", process.argv[2]], { env, stdio: ["ignore", "inherit", "inherit"] }).on("exit", (code) => process.exit(code ?? 1));
});
