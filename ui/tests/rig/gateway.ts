import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { programs } from "./build.ts";

export const TOKEN = "the-gateway-token-0123456789";

/** The real binary, in a home of its own. */
export class Gateway {
  home = mkdtempSync(join(tmpdir(), "ui-"));
  output = "";
  children = [];

  constructor(port, nothingHere) {
    this.url = `http://127.0.0.1:${port}/`;
    this.env = { HOME: this.home, PATH: `${programs}/fake:/usr/bin:/bin`, OPENCLAW_GATEWAY_PORT: String(port), OLLAMA_HOST: nothingHere };
  }

  write(name, text) {
    const path = join(this.home, ".openclaw", name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text, { mode: 0o600 });
  }

  read(name) {
    return readFileSync(join(this.home, ".openclaw", name), "utf8");
  }

  spawn(...args) {
    const child = spawn(`${programs}/openclaw`, args, { env: this.env, cwd: this.home });
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (data) => (this.output += data));
    this.children.push(child);
    return child;
  }

  async start() {
    this.output = "";
    this.process = this.spawn("gateway");
    const exited = once(this.process, "exit").then(() => Promise.reject(new Error(this.output)));
    await Promise.race([once(this.process.stdout, "data"), exited]);
  }

  async kill(child = this.process) {
    if (child.exitCode === null && child.signalCode === null && child.kill("SIGKILL")) await once(child, "exit");
  }

  async close() {
    for (const child of this.children) await this.kill(child);
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  async run(...args) {
    return (await promisify(execFile)(`${programs}/openclaw`, args, { env: this.env, cwd: this.home })).stdout;
  }

  async call(method, params = {}) {
    return JSON.parse(await this.run("gateway", "call", method, "--params", JSON.stringify(params), "--json"));
  }

  async link() {
    return JSON.parse(await this.run("dashboard", "--json")).url;
  }

  /** Fills the main session, on one connection. */
  async fill(count, textOf) {
    const socket = new WebSocket(this.url.replace("http", "ws"));
    const call = (method, params) =>
      new Promise((resolve, reject) => {
        const hear = ({ data }) => {
          const { type, error } = JSON.parse(data);
          if (type !== "res") return;
          socket.removeEventListener("message", hear);
          (error ? reject : resolve)(error);
        };
        socket.addEventListener("message", hear);
        socket.send(JSON.stringify({ type: "req", id: "1", method, params }));
      });
    await once(socket, "message");
    const client = { id: "gateway-client", mode: "backend", version: "1", platform: "test" };
    await call("connect", { minProtocol: 4, maxProtocol: 4, client, scopes: ["operator.admin"], auth: { token: TOKEN } });
    for (let number = 1; number <= count; number++) await call("chat.inject", { sessionKey: "main", message: textOf(number) });
    socket.close();
  }
}
