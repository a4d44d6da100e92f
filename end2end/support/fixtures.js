// Each test gets a server on its first start, and a mock model for it to call.

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import path from "node:path";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { test as base, expect } from "@playwright/test";
import { PASSWORD, worth } from "./people.js";

const target = process.env.CARGO_TARGET_DIR ?? path.join(import.meta.dirname, "../../target");
const binary = process.env.GRASP_BINARY ?? path.join(target, "debug/grasp");

export { expect };

/** Waits until the server's messages, which `log` collects, match the pattern. */
function announced(server, pattern, log) {
  return new Promise((resolve, reject) => {
    server.on("error", reject);
    server.on("exit", () => reject(new Error(`The server stopped: ${log.text}`)));
    server.stderr.on("data", (chunk) => {
      log.text += chunk;
      if (pattern.test(log.text)) resolve(log.text.match(pattern));
    });
  });
}

export const test = base.extend({
  // It earns 2, 2, 1, 0 and 0 from `gradeAll`, and stalls before turn 3 while `model.gate` is pending.
  // Unless `model.repeats`, no two replies are identical. With `model.solve`, that gives each reply.
  // eslint-disable-next-line no-empty-pattern
  model: async ({}, use) => {
    const model = { gate: null, calls: 0, repeats: false, replies: [2, 2, 1, 0, 0].map(worth) };
    const server = createServer(async (request, response) => {
      if (request.method === "GET") return response.end(JSON.stringify({ data: [{ id: "mock-large" }] }));
      const { messages } = await json(request);
      const turn = messages.length / 2;
      if (turn === 3) await model.gate;
      model.calls += 1;
      const content =
        model.solve?.(messages.at(-1).content) ?? model.replies[turn - 1] + "!".repeat(model.repeats ? 0 : model.calls);
      response.end(JSON.stringify({ choices: [{ message: { content }, finish_reason: "stop" }] }));
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    model.url = `http://127.0.0.1:${server.address().port}/v1`;
    await use(model);
    server.closeAllConnections();
    server.close();
  },

  grasp: async ({ model }, use) => {
    const data = mkdtempSync(path.join(tmpdir(), "grasp-"));
    const server = spawn(binary, ["serve", "--data", data, "--addr", "127.0.0.1:0"], {
      env: { OPENAI_BASE_URL: model.url },
    });
    const log = { text: "" };
    const [, setUpLink] = await announced(server, /(http:\S+\/setup\/\w+)\n/, log);
    /** Runs a command on the server's data, and gives its output. */
    const run = async (...words) => {
      const running = promisify(execFile)(binary, [...words, "--data", data]);
      running.child.stdin.end(words[0] === "user" ? PASSWORD : undefined);
      return (await running).stdout;
    };
    /** Saves a file beside the data, and gives its path. */
    const file = (name, text) => {
      writeFileSync(path.join(data, name), text);
      return path.join(data, name);
    };
    // A test that causes a fault sets `fault` to what the log says of it.
    const grasp = { setUpLink, url: new URL(setUpLink).origin, run, file, data, fault: null };
    await use(grasp);
    server.kill("SIGKILL");
    await once(server, "exit");
    rmSync(data, { recursive: true });
    const unexpected = log.text.split("\n").filter((line) => !grasp.fault?.test(line));
    expect(unexpected.join("\n")).not.toMatch(/ERROR|panicked|warning:/);
  },

  baseURL: ({ grasp }, use) => use(grasp.url),

  // The address of the LSTM baseline.
  // eslint-disable-next-line no-empty-pattern
  lstm: async ({}, use) => {
    const server = spawn(path.join(target, "debug/grasp-seq2seq"), ["serve", "--port", "0"]);
    const [, address] = await announced(server, /(http:\S+)\n/, { text: "" });
    await use(address);
    server.kill("SIGKILL");
    await once(server, "exit");
  },

  // Opens a page for another person. A script error or a blocked resource fails the test.
  visitor: async ({ browser, baseURL }, use) => {
    const contexts = [];
    const faults = [];
    await use(async (options = {}) => {
      const context = await browser.newContext({ baseURL, ...options });
      contexts.push(context);
      context.on("weberror", (fault) => faults.push(fault.error().message));
      context.on("console", (message) => {
        if (/Content Security Policy|island/.test(message.text())) faults.push(message.text());
      });
      return context.newPage();
    });
    await Promise.all(contexts.map((context) => context.close()));
    expect(faults).toEqual([]);
  },
});
