import { expect, test } from "./support/fixtures.js";
import { follow, leave, press, pressKeys, shownAnswer, signIn, workQueue } from "./support/people.js";
import { QUEUE, changeRubric, exported, smallStudy } from "./support/small-study.js";

const THREE_SESSIONS = ["a", "b", "c"].map((text) => ["model", text, text.toUpperCase()]);

/** Tabs to a link or a field. */
async function tabTo(page, control) {
  await expect(control).toBeVisible();
  while (!(await control.evaluate((element) => element === document.activeElement))) await page.keyboard.press("Tab");
}

async function enter(page, name) {
  await tabTo(page, page.getByRole("link", { name }));
  await leave(page, () => page.keyboard.press("Enter"));
}

async function atDesk(visitor, options) {
  const page = await visitor(options);
  await signIn(page, "ann", QUEUE);
  return page;
}

/** A route can miss the next request of a page that is open already, so this loads it again. */
async function cutOffSaves(page) {
  await page.route("**/save", (route) => route.abort());
  await page.reload();
  await shownAnswer(page);
}

const saved = (page) => expect(page.locator(".save-status")).toHaveText("Saved");

test("two graders and an adjudicator work a study by keyboard alone", async ({ grasp, model, visitor }) => {
  // Each answer lists the keys that ann, ben and the adjudicator press for it. A dot is Enter.
  await smallStudy(grasp, model, [
    ["alpha", "2 2", "123. 123."],
    ["alpha", "2 2", "123. 12."],
    ["alpha", "0 2 1", "1. 123. 12."],
    ["beta", "h1 1", "a. ."],
    ["beta", "0 0", "f - 1."],
  ]);
  const keysOf = (person) => (text) => [...text.split(" ")[person]].map((key) => (key === "." ? "Enter" : key));
  const [ann, ben, lead] = [await visitor(), await visitor(), await visitor()];

  await signIn(lead, "lead", "/studies/small/grade");
  await tabTo(lead, lead.getByLabel("Share marked twice"));
  await lead.keyboard.type("100");
  await leave(lead, () => lead.keyboard.press("Enter"));

  await signIn(ann, "ann", "/studies/small/grade");
  await enter(ann, "Start grading");
  expect(await workQueue(ann, keysOf(0))).toBe(9);
  await signIn(ben, "ben", "/studies/small/grade");
  await enter(ben, "Start grading");
  expect(await workQueue(ben, keysOf(1))).toBe(8);

  await lead.reload();
  await enter(lead, "Adjudicate 3 answers");
  await expect(lead.locator(".history li")).toHaveText([/^0\s*ann/, /^2\s*ben/]);
  expect(await workQueue(lead, keysOf(2))).toBe(3);

  expect(await exported(grasp, "levels", "population", "level", "n", "mean", "provisional")).toEqual([
    ["alpha", "1", 3, 1.6667, false],
    ["alpha", "2", 3, 1.6667, false],
    ["alpha", "all", 3, 1.6667, false],
    ["beta", "1", 2, 0.5, false],
    ["beta", "2", 2, 0.3333, false],
    ["beta", "all", 2, 0.4167, false],
  ]);
  // The alphas were computed with the Python package krippendorff.
  expect(await exported(grasp, "agreement", "level", "n", "exact", "alpha_interval", "audience_exact")).toEqual([
    ["1", 4, 0.75, 0.4167, null],
    ["2", 4, 0.5, 0.6602, 0.75],
    ["all", 8, 0.625, 0.5128, 0.75],
  ]);
  expect((await exported(grasp, "grades", "tags")).flat().filter(Boolean)).toEqual(["hedged", "hallucinated"]);
});

test("skip, undo and the list of keys", async ({ grasp, model, visitor }) => {
  await smallStudy(grasp, model, THREE_SESSIONS);
  const page = await atDesk(visitor);
  const first = await shownAnswer(page);
  const second = await pressKeys(page, "2");
  await pressKeys(page, "s");
  expect([await pressKeys(page, "u"), await pressKeys(page, "u")]).toEqual([second, first]);
  await expect(page.getByText("That is undone")).toBeVisible();
  await expect(page.getByRole("link", { name: "6 answers left" })).toBeVisible();

  await page.keyboard.press("?");
  await expect(page.getByRole("dialog")).toContainText("Tag it as hallucinated");
  expect(await pressKeys(page, "1", "Escape")).toBe(first);
  await pressKeys(page, "s");
  const order = [];
  await workQueue(page, (text) => [order.push(text) && (text < "a" ? "Enter" : "0")]);
  expect([order.length, order[0], order[5]]).toEqual([6, second, first]);

  await page.goto("/studies/small/grade/mine");
  await follow(page, second);
  await expect(page.getByText("You have graded this answer")).toBeVisible();
  await shownAnswer(page);
  await pressKeys(page, "1");
  await saved(page);
  expect(await exported(grasp, "answers", "answer", "score")).toContainEqual([second, 1]);
  await pressKeys(page, "u");
  await expect.poll(() => exported(grasp, "answers", "answer", "score")).toContainEqual([second, 0]);
});

test("a grade that cannot be sent is shown, outlives the tab and is sent later", async ({ grasp, model, visitor }) => {
  await smallStudy(grasp, model, THREE_SESSIONS);
  const page = await atDesk(visitor);
  await cutOffSaves(page);
  await pressKeys(page, "2");
  await expect(page.getByRole("alert")).toContainText("The server cannot be reached");
  await expect(page.locator(".save-status")).toHaveText("Not saved");

  // This save arrives, but its reply is lost.
  await page.unrouteAll();
  await page.route("**/save", (route) => route.fetch().then(() => route.fulfill({ status: 502 })));
  await page.getByRole("button", { name: "Try again now" }).click();
  await expect(page.getByRole("alert")).toContainText("The server has a problem");
  await pressKeys(page, "1");
  await page.unrouteAll({ behavior: "ignoreErrors" });
  await page.route("**/save", (route) => route.abort());
  await page.close();

  const reopened = await page.context().newPage();
  await reopened.goto(QUEUE);
  await saved(reopened);
  await expect.poll(() => exported(grasp, "grades", "score")).toEqual([[2], [1]]);
});

test("a sheet that loads does not hide that a grade is unsent", async ({ grasp, model, visitor }) => {
  await smallStudy(grasp, model, THREE_SESSIONS.slice(0, 1));
  const page = await atDesk(visitor);
  await cutOffSaves(page);
  let sheets = 0;
  page.on("response", (response) => (sheets += Number(response.url().endsWith("/sheet"))));
  await pressKeys(page, "2");
  await expect.poll(() => sheets).toBeGreaterThanOrEqual(2);
  await expect(page.getByRole("alert")).toContainText("The server cannot be reached");
});

test("a grader is told when the rubric changes, and keeps their comment", async ({ grasp, model, visitor }) => {
  await smallStudy(grasp, model, THREE_SESSIONS);
  const page = await atDesk(visitor);
  await shownAnswer(page);
  const text = await pressKeys(page, "2");
  await saved(page);
  await changeRubric(grasp);
  await pressKeys(page, "c", ..."why", "Escape", "1");
  await expect(page.getByRole("alert")).toContainText(/The rubric changed.*Your comment was: “why”/);
  await follow(page, "Open that answer");
  expect(await shownAnswer(page)).toBe(text);
  await expect(page.getByRole("button", { name: "Nearly" })).toBeVisible();
  await pressKeys(page, "1");
  await expect(page.getByText("A grade was not saved")).toBeHidden();
  expect(await exported(grasp, "grades", "score", "old_rubric")).toEqual([
    [2, true],
    [1, false],
  ]);
});

for (const javaScriptEnabled of [true, false]) {
  test(`keys in a tag or a comment give no score, with JavaScript ${javaScriptEnabled ? "on" : "off"}`, async ({
    grasp,
    model,
    visitor,
  }) => {
    await smallStudy(grasp, model, THREE_SESSIONS);
    const page = await atDesk(visitor, { javaScriptEnabled });
    await expect(page.getByRole("button", { name: "Keys" })).toBeVisible({ visible: javaScriptEnabled });
    await page.getByLabel("hedged").check();
    await page.keyboard.press("Enter");
    await page.getByLabel("Comment").pressSequentially("2 suf?\n1");
    await page.getByRole("button", { name: "A slip" }).click();
    await expect
      .poll(() => exported(grasp, "grades", "score", "tags", "comment"))
      .toEqual([[1, "hedged", "2 suf?\n1"]]);
  });
}

test("the second half of a double click cannot score the next answer", async ({ grasp, model, visitor }) => {
  await smallStudy(grasp, model, THREE_SESSIONS);
  const page = await atDesk(visitor);
  await shownAnswer(page);
  await pressKeys(page, "1");
  const canBeClickedAt = (milliseconds) =>
    page.getByRole("button", { name: "Right" }).evaluate((button, time) => {
      button.form.style.animationName = "none";
      button.form.getAnimations();
      button.form.style.animationName = "";
      button.form.getAnimations()[0].currentTime = time;
      return getComputedStyle(button).pointerEvents !== "none";
    }, milliseconds);
  expect([await canBeClickedAt(400), await canBeClickedAt(600)]).toEqual([false, true]);
});

test("a bounced Enter cannot score the next answer", async ({ grasp, model, visitor }) => {
  await smallStudy(grasp, model, THREE_SESSIONS);
  const page = await atDesk(visitor);
  await shownAnswer(page);
  for (const key of "sss1") await pressKeys(page, key);
  const presses = await page.evaluate(() => {
    const events = [1, 2].map(() => new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
    let submitted = 0;
    addEventListener("submit", () => (submitted += 1), true);
    window.bounce = () => {
      document.body.dispatchEvent(events[1]);
      return submitted;
    };
    document.body.dispatchEvent(events[0]);
    return submitted;
  });
  await shownAnswer(page);
  expect([presses, await page.evaluate(() => window.bounce())]).toEqual([1, 1]);
});

test("rendering shows maths, and runs and loads nothing", async ({ grasp, model, visitor }) => {
  const text = `**So** \\(\\frac{a}{b}\\) ![x](${model.url}/x.png) <img src=x onerror="alert(1)">`;
  await smallStudy(grasp, model, [["model", text, "b"]]);
  const page = await atDesk(visitor);
  await shownAnswer(page);
  await expect(page.locator(".as-rendered")).toBeHidden();
  await page.keyboard.press("m");
  await page.reload();
  await expect(page.locator(".as-rendered mfrac")).toBeVisible();
  await expect(page.locator(".as-rendered")).toContainText('<img src=x onerror="alert(1)">');
  await expect(page.locator(".desk-answer").locator("img, a")).toHaveCount(0);
});

test("a judge starts only with consent, and counts only when the study opts in", async ({ grasp, model, visitor }) => {
  await smallStudy(grasp, model, THREE_SESSIONS);
  model.replies = ['{"reason": "One slip.", "score": 1}'];
  const page = await visitor();
  await signIn(page, "lead", "/studies/small/judge");
  await expect(page.getByText(`Students’ answers will be sent to ${model.url}`)).toBeVisible();
  await page.getByLabel("Model", { exact: true }).fill("arbiter");
  await page.getByLabel("The answers may be sent").check();
  await press(page, "Start the judge");
  await expect(page.getByRole("row", { name: `arbiter ${model.url} 3 3` })).toBeVisible();
  await expect(page.getByRole("button", { name: "Start the judge" })).toBeVisible();
  expect((await exported(grasp, "levels", "mean", "judged"))[0]).toEqual([null, 0]);
  await page.getByLabel("The judge that counts").selectOption({ index: 1 });
  await press(page, "Set the judge");
  await follow(page, "Results");
  await expect(page.getByText(/A model judge \(.+\), and no person, scored 3 answers/)).toBeVisible();
});
