// From the verdicts to the tests and answers behind them.

import { expect, test } from "./support/fixtures.js";
import { inspect } from "./support/looks.js";
import { createAccount, follow, leave, press } from "./support/people.js";

test("a verdict leads to its tests, and follows the order of the models", async ({ grasp, visitor }) => {
  const faults = [];
  const page = await visitor();
  await createAccount(page, grasp.setUpLink, "researcher");
  await press(page, "Add the simulated demo");
  const second = page.getByRole("list", { name: "Hypotheses" }).getByRole("listitem").nth(1);
  await expect(second).toContainText(/^Supported.*7 tests: [1-7] for, 0 against/);

  await follow(page, "Order and labels");
  const field = (model, label) => page.getByRole("group", { name: `simulated ${model} model` }).getByLabel(label);
  await field("older", "Label").fill("<b>Old</b>");
  await field("newer", "Oldest first").fill("1");
  await press(page, "Save");
  await expect(page.getByRole("alert")).toContainText("both have the number 1");
  await expect(field("older", "Label")).toHaveValue("<b>Old</b>");
  await inspect(page, "results-populations", faults);
  await field("older", "Oldest first").fill("2");
  await press(page, "Save");
  await expect(second).toContainText(/^Contradicted/);

  await leave(page, () => second.getByRole("link").click());
  await expect(page.getByRole("region", { name: "The tests of H2" }).locator("tbody tr")).toHaveCount(7);
  await page.getByText("H2 in words").click();
  await expect(page.getByText(/Scores were lower for simulated <b>Old<\/b> than for/).first()).toBeVisible();

  await follow(page, "4a");
  await leave(page, () => page.locator(".matrix td a").first().click());
  await expect(page.getByRole("heading", { name: "simulated undergraduate against simulated doctoral" })).toBeVisible();
  await inspect(page, "results-pair", faults);

  await follow(page, "Questions");
  const cell = page.getByRole("region", { name: "Each question" }).locator("td").first();
  const n = (await cell.locator("small").first().textContent()).match(/\d+/)[0];
  await leave(page, () => cell.getByRole("link").click());
  await expect(page.getByRole("heading", { name: /question: E1/ })).toBeVisible();
  await expect(page.locator("tbody tr")).toHaveCount(Number(n));
  expect(faults).toEqual([]);
});
