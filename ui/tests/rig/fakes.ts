// Just enough of OpenAI's API and of Telegram's for the browser tests. The adapters have fuller fakes of their own.
import { once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";

export const KEY = "sk-right-key-0123456789";
export const BOT_TOKEN = "123456:" + "a".repeat(35);

export async function serve(handle) {
  const server = createServer(async (request, response) => handle(request, await readText(request).catch(() => ""), response));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  return { port, url: `http://127.0.0.1:${port}`, close: () => server.close().closeAllConnections() };
}

function json(response, status, body) {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

/** Each reply is a list of steps: a text, a promise to wait for, {tool, args}, or {status}. With none left it says OK. */
export async function fakeModel() {
  const model = { replies: [], requests: [], heard: [], spoken: [], say: (...steps) => model.replies.push(steps) };
  const server = await serve(async (request, body, response) => {
    if (request.headers.authorization !== `Bearer ${KEY}`) return json(response, 401, { error: { message: "Incorrect API key provided", code: "invalid_api_key" } });
    if (request.url.endsWith("/audio/transcriptions")) return model.heard.push(body), json(response, 200, { text: "what time is it" });
    if (request.url.endsWith("/audio/speech")) return model.spoken.push(JSON.parse(body).input), response.writeHead(200, { "content-type": "audio/wav" }).end(silence());
    if (!request.url.endsWith("/chat/completions")) return json(response, 404, { error: { message: "not found" } });
    model.requests.push(JSON.parse(body));
    const steps = model.replies.shift() ?? ["OK"];
    if (steps[0].status) return json(response, steps[0].status, { error: { message: "it is broken" } });
    const send = (chunk) => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
    for (const step of steps) {
      const call = step.tool && { index: 0, id: `call_${model.requests.length}`, type: "function", function: { name: step.tool, arguments: JSON.stringify(step.args) } };
      if (typeof step === "function") await step();
      else if (step instanceof Promise) await step;
      else send({ choices: [{ index: 0, delta: call ? { tool_calls: [call] } : { content: step } }] });
    }
    send({ choices: [{ index: 0, delta: {}, finish_reason: steps.some((step) => step.tool) ? "tool_calls" : "stop" }] });
    send({ choices: [], usage: { prompt_tokens: 1000, completion_tokens: 50, prompt_tokens_details: { cached_tokens: 750 } } });
    response.end("data: [DONE]\n\n");
  });
  return Object.assign(model, server);
}

function silence() {
  const header = "52494646 a40c0000 57415645 666d7420 10000000 01000100 803e0000 007d0000 02001000 64617461 800c0000";
  return Buffer.concat([Buffer.from(header.replaceAll(" ", ""), "hex"), Buffer.alloc(3200)]);
}

export async function fakeTelegram() {
  const updates = [];
  let wake;
  const telegram = {
    sent: [],
    blocked: false,
    write(id, text) {
      const from = { id, is_bot: false, first_name: `User ${id}` };
      updates.push({ update_id: updates.length + 1, message: { message_id: updates.length + 1, date: Math.floor(Date.now() / 1000), from, chat: { id, type: "private" }, text } });
      wake?.();
    },
  };
  const server = await serve(async (request, body, response) => {
    const params = body.startsWith("{") ? JSON.parse(body) : {};
    const answer = (result) => json(response, 200, { ok: true, result });
    if (!request.url.startsWith(`/bot${BOT_TOKEN}/`)) return json(response, 401, { ok: false, error_code: 401, description: "Unauthorized" });
    switch (request.url.split("/").at(-1)) {
      case "getMe":
        return answer({ id: 123456, is_bot: true, first_name: "Bot", username: "test_bot" });
      case "getWebhookInfo":
        return answer({ url: "" });
      case "getUpdates": {
        const waiting = () => updates.filter(({ update_id }) => update_id >= (params.offset ?? 0));
        if (params.timeout && waiting().length === 0) await new Promise((resolve) => (wake = resolve));
        return answer(waiting());
      }
      case "sendMessage":
        if (telegram.blocked) return json(response, 403, { ok: false, error_code: 403, description: "Forbidden: bot was blocked by the user" });
        return answer({ message_id: 1000 + telegram.sent.push(params.text), date: 1, chat: { id: params.chat_id, type: "private" } });
      default:
        return answer(true);
    }
  });
  return Object.assign(telegram, server);
}
