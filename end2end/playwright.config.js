import { existsSync } from "node:fs";
import path from "node:path";
import { defineConfig } from "@playwright/test";

// The headless shell takes a third less time.
const onPath = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
  .flatMap((name) => process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, name)))
  .find(existsSync);

export default defineConfig({
  projects: [
    { name: "journeys", testMatch: "*.spec.js" },
    { name: "benchmarks", testMatch: "*.bench.js" },
  ],
  timeout: 240_000,
  expect: { timeout: 20_000 },
  workers: 2,
  fullyParallel: true,
  // A test that passes only at its second try is listed as flaky, which is a fault to look into.
  retries: 1,
  forbidOnly: true,
  reporter: "list",
  use: {
    actionTimeout: 20_000,
    // With neither, Playwright uses the browser that `npx playwright install` fetched.
    launchOptions: { executablePath: process.env.CHROMIUM ?? onPath },
  },
});
