import { execFileSync } from "node:child_process";
import { resolve } from "node:path";

export const programs = resolve("../bin");

export default function build() {
  const options = { cwd: "..", stdio: "inherit", env: { ...process.env, CGO_ENABLED: "0" } };
  execFileSync("go", ["build", "-o", `${programs}/openclaw`, "./cmd/openclaw"], options);
  execFileSync("go", ["build", "-o", `${programs}/fake/openclaw-whatsapp`, "./cmd/openclaw/testdata/whatsapp"], options);
}
