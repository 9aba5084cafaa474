import { execFileSync } from "node:child_process";
import { defineConfig } from "@playwright/test";

const executablePath = process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium || command -v google-chrome"], { encoding: "utf8" }).trim();

export default defineConfig({
  testDir: "tests",
  globalSetup: "./tests/rig/build.ts",
  projects: [
    { name: "tests", testMatch: "*.spec.ts" },
    { name: "benchmarks", testMatch: "*.bench.ts" },
  ],
  fullyParallel: true,
  workers: 2,
  forbidOnly: true,
  reporter: "list",
  timeout: 90_000,
  expect: { timeout: 20_000 },
  use: {
    locale: "en-US",
    actionTimeout: 20_000,
    launchOptions: { executablePath, args: ["--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"] },
  },
});
