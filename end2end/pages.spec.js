// Visits the pages of the main path.

import { expect, test } from "./support/fixtures.js";
import { inspect, openEverything } from "./support/looks.js";
import {
  answer,
  consent,
  createAccount,
  follow,
  giveBackground,
  leave,
  press,
  pressKeys,
  rate,
  shownAnswer,
  startGrading,
} from "./support/people.js";

test("a student's pages are accessible and fit a phone", async ({ visitor }) => {
  const faults = [];
  const first = await visitor();
  await first.goto("/s/algorithms");
  await inspect(first, "consent", faults);
  for (const page of [first, await visitor()]) {
    await consent(page);
    await inspect(page, "background", faults);
    await giveBackground(page);
    const topic = (await page.locator("legend").textContent()).match(/Euclid|Ford/)[0].toLowerCase();
    await inspect(page, "rating", faults);
    await rate(page);
    for (const position of [1, 2, 3, 4, 5]) {
      await inspect(page, `${topic}-${position}`, faults);
      await answer(page, ["", "an answer"][position % 2]);
    }
  }
  await inspect(first, "closing", faults);
  await press(first, "Finish");
  await inspect(first, "thanks", faults);
  await first.goto("/s/no-such-study");
  await inspect(first, "not-found", faults);
  expect(faults).toEqual([]);
});

test("a new server's staff pages are accessible and fit a phone", async ({ grasp, model, visitor }) => {
  const faults = [];
  const page = await visitor();
  await page.goto("/");
  await inspect(page, "sign-in", faults);
  await page.goto(grasp.setUpLink);
  await inspect(page, "set-up", faults);
  await createAccount(page, grasp.setUpLink, "researcher");
  await inspect(page, "home", faults);
  await follow(page, "Admin");
  await inspect(page, "admin", faults);
  await page.goto("/studies/algorithms");
  await inspect(page, "design", faults);
  await openEverything(page);
  await inspect(page, "design-open", faults);
  await follow(page, "Results");
  await inspect(page, "results-empty", faults);
  await follow(page, "Grade");
  await press(page, "Invite a grader");
  await inspect(page, "invitation", faults);
  const invitation = await page.getByText("/join/").textContent();

  await follow(page, "Collect");
  await inspect(page, "collect-empty", faults);
  await openEverything(page);
  await page.getByLabel("Model", { exact: true }).fill("mock");
  await page.getByLabel("Temperature").fill("9");
  await press(page, "Start the run");
  await inspect(page, "collect-refused", faults);
  await page.getByLabel("Temperature").fill("0.7");
  model.gate = new Promise(() => {});
  await press(page, "Start the run");
  await expect(page.getByText("16 of 60")).toBeVisible();
  await inspect(page, "run-live", faults);
  await press(page, "Pause");
  await inspect(page, "run-paused", faults);
  await follow(page, "Results");
  await inspect(page, "results-ungraded", faults);
  await follow(page, "Collect");
  await press(page, "Close the study");

  await page.goto(invitation);
  await inspect(page, "join-signed-in", faults);
  const grader = await visitor();
  await grader.goto("/s/algorithms");
  await inspect(grader, "closed", faults);
  await grader.goto(invitation);
  await inspect(grader, "join", faults);
  await createAccount(grader, invitation, "ta");
  await inspect(grader, "grader-overview", faults);
  await startGrading(grader);
  await inspect(grader, "desk-scale", faults);
  expect(faults).toEqual([]);
});

test("the demo's pages are accessible and fit a phone", async ({ grasp, visitor }) => {
  const faults = [];
  const page = await visitor();
  await createAccount(page, grasp.setUpLink, "researcher");
  await press(page, "Add the simulated demo");
  await inspect(page, "results", faults);
  await follow(page, "Collect");
  await inspect(page, "collect", faults);
  await follow(page, "Run 1");
  await inspect(page, "run", faults);
  await follow(page, "Session 90");
  await inspect(page, "transcript", faults);
  await follow(page, "Grade");
  await inspect(page, "grade", faults);
  await follow(page, "Agreement");
  await inspect(page, "agreement", faults);
  await page.goto("/studies/demo/adjudicate/next");
  await shownAnswer(page);
  await inspect(page, "adjudication", faults);
  await page.goto("/studies/demo/grade/next");
  await shownAnswer(page);
  while (await page.getByLabel("Intuitiveness").isHidden()) await pressKeys(page, "s");
  await pressKeys(page, "1", "h", "m");
  await inspect(page, "desk-axes", faults);
  await page.keyboard.press("?");
  await inspect(page, "desk-keys", faults);
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();
  await page.getByRole("button", { name: "Save and go on" }).click();
  await expect(page.locator(".save-status")).toHaveText("Saved");
  await follow(page, "My grades");
  await inspect(page, "my-grades", faults);
  expect(faults).toEqual([]);
});

test("a grader sees the checker's hint and the answer's network, and the audit is shown", async ({
  grasp,
  model,
  visitor,
}) => {
  const faults = [];
  const network = "source->a 2, source->b 2, source->c 3, a->b 1, a->sink 2, b->sink 2, c->sink 3\n2+2+3=6";
  model.replies = ["A -> B carries 10. The maximum flow is 10.", "I make it 11.", "pass", network, "No."];
  model.repeats = true;
  const page = await visitor();
  await createAccount(page, grasp.setUpLink, "researcher");
  await follow(page, "Collect");
  await openEverything(page);
  await page.getByLabel("Model", { exact: true }).fill("mock");
  await page.getByLabel("Sessions").fill("10");
  await page.getByLabel("Conditions").selectOption("algorithm=flow");
  await press(page, "Start the run");
  await expect(page.getByRole("link", { name: "Grade the answers" })).toBeVisible();

  // Of the ten right answers at level 1, only an audited one can be in the queue, and it has no hint.
  await startGrading(page);
  await shownAnswer(page);
  const hints = [];
  while (await page.getByText("Question F4a-1").isHidden()) {
    hints.push([
      await page.getByRole("heading", { level: 1 }).textContent(),
      await page.locator(".checker-note").count(),
    ]);
    await pressKeys(page, "s");
  }
  expect(hints.filter(([level, count]) => level.startsWith("Level 1") && count > 0)).toEqual([]);
  await expect(page.getByText("Its true maximum flow is 7")).toBeVisible();
  await expect(page.locator(".checker-note")).toContainText("3 to 5 paths");
  await inspect(page, "desk-network", faults);

  await page.goto("/studies/algorithms/attempts/1");
  await expect(page.getByText("checker, certain").first()).toBeVisible();
  await inspect(page, "transcript-checked", faults);
  await follow(page, "Adjudicate this answer");
  await shownAnswer(page);
  await pressKeys(page, "1");
  await expect(page.locator(".save-status")).toHaveText("Saved");
  await inspect(page, "desk-end", faults);
  await page.goto("/studies/algorithms/grade");
  await openEverything(page);
  await expect(page.getByText("Where people overrode a checker (1)")).toBeVisible();
  await inspect(page, "audit", faults);

  await follow(page, "Agreement");
  await inspect(page, "agreement-empty", faults);
  model.replies = ['{"reason": "One slip.", "score": 1}'];
  await follow(page, "Judge");
  await page.getByLabel("Model", { exact: true }).fill("arbiter");
  await page.getByLabel("The answers may be sent").check();
  await press(page, "Start the judge");
  await expect(page.getByRole("button", { name: "Start the judge" })).toBeVisible();
  await page.getByLabel("The judge that counts").selectOption("arbiter");
  await press(page, "Set the judge");
  await expect(page.getByRole("region", { name: "Corrected means" })).toContainText(/needs \d+ more grade/);
  await inspect(page, "judge", faults);
  expect(faults).toEqual([]);
});

test("the results pages are accessible, fit a phone, and keep the view", async ({ grasp, visitor }) => {
  const faults = [];
  const page = await visitor();
  await createAccount(page, grasp.setUpLink, "researcher");
  await press(page, "Add the simulated demo");
  for (const tab of ["Comparisons", "Questions", "Figures", "Who was counted", "Downloads"]) {
    await follow(page, tab);
    await inspect(page, `results-${tab.split(" ")[0].toLowerCase()}`, faults);
  }

  await follow(page, "Scores");
  await page.getByText("Split, filter and count").click();
  await page.getByLabel("all people").check();
  await page.getByLabel("Show the published means").check();
  await page.getByLabel("Interval").selectOption("bootstrap");
  await inspect(page, "results-controls", faults);
  await press(page, "Show");
  await expect(page.getByRole("heading", { name: "Table of scores: the Euclidean algorithm" })).toBeVisible();
  await expect(page.locator("figcaption")).toContainText(/bootstrap.*Reid and Vempala.*Simulated/);
  await inspect(page, "results-published", faults);

  const cell = page.locator(".level-table td").first();
  const n = (await cell.locator("small").textContent()).match(/\d+/)[0];
  await leave(page, () => cell.getByRole("link").click());
  await expect(page.locator("tbody tr")).toHaveCount(Number(n));
  await inspect(page, "results-answers", faults);
  const answers = page.url();
  await leave(page, () => page.locator("tbody a").first().click());
  await page.getByText("Exclude this attempt").click();
  await page.getByLabel("Reason").fill("Took it twice");
  await press(page, "Exclude");
  await expect(page.getByText(/Excluded by \w+: Took it twice/)).toBeVisible();
  await page.goto(answers);
  await expect(page.locator("tbody tr")).toHaveCount(n - 1);

  await page.goto("/studies/demo/plan");
  await inspect(page, "plan", faults);
  await follow(page, "API");
  await page.getByLabel("What will use it").fill("notebook");
  await press(page, "Make a token");
  await inspect(page, "tokens", faults);
  expect(faults).toEqual([]);
});
