// Several models from one form, and what their page says while it waits.

import { expect, test } from "./support/fixtures.js";
import { inspect, openEverything } from "./support/looks.js";
import { createAccount, press } from "./support/people.js";

test("two models of two providers are started, watched, paused and resumed together", async ({
  grasp,
  model,
  visitor,
}) => {
  const faults = [];
  await grasp.run("provider", "add", "lab", "--base-url", model.url);
  const page = await visitor();
  await createAccount(page, grasp.setUpLink, "researcher");
  await page.goto("/studies/algorithms/collect");
  const field = (run, label) => page.getByRole("group", { name: `No. ${run} of` }).getByLabel(label, { exact: true });
  await field(1, "Model").fill("older");
  await page.getByLabel("Sessions", { exact: true }).fill("2");
  await field(1, "Provider").selectOption("lab");
  await expect(field(1, "Model")).toHaveValue("older");
  await press(page, "Add another model");
  await expect(field(1, "Provider")).toHaveValue("lab");
  await field(2, "Provider").selectOption("openai");
  await field(2, "Model").fill("newer");
  await press(page, "Estimate");
  await expect(page.getByRole("status")).toContainText("20 calls in 4 sessions");
  await inspect(page, "several-form", faults);

  let openGate;
  model.gate = new Promise((resolve) => (openGate = resolve));
  await press(page, "Start the runs");
  await expect(page.getByText("newer: Waiting for 2 slow calls")).toBeVisible({ timeout: 30_000 });
  await inspect(page, "several-waiting", faults);
  await press(page, "Pause all");
  await expect(page.getByRole("region", { name: "started together" }).getByText("Paused")).toHaveCount(2);
  await openEverything(page);
  await inspect(page, "several-paused", faults);
  await press(page, "Resume all");
  openGate();
  await expect(page.getByText("20 of 20")).toBeVisible();
  expect(model.calls).toBe(20);

  await page.goto("/studies/algorithms/judge");
  await openEverything(page);
  await inspect(page, "judge-form", faults);
  expect(faults).toEqual([]);
});
