// A researcher's mistakes, and taking them back.

import { expect, test } from "./support/fixtures.js";
import { inspect, openEverything } from "./support/looks.js";
import { PASSWORD, createAccount, follow, press, pressKeys, shownAnswer, signIn } from "./support/people.js";
import { QUEUE, changeRubric, exported, smallStudy } from "./support/small-study.js";

const KEYED = `name = "small"
title = "One sum"
consent = ""
default_forms = "all"
audit_share = 0
system_prompt = "Be brief."
levels = [{ id = "1", name = "Execution" }]
forms = [{ id = "only", set = "all", questions = ["sum"] }]
rubrics.plain.scale = [{ score = 0, label = "Wrong" }, { score = 2, label = "Right" }]
[[questions]]
id = "sum"
level = "1"
rubric = "plain"
prompt = "Wat is 2 + 2?"
reference = "A number."
checker = "number"
parameters = "answer = 5"`;

const SESSIONS = ["a", "b"].map((text) => ["model", text, text.toUpperCase()]);

test("a key is corrected with a typo, and a checker is overridden in place", async ({ grasp, model, visitor }) => {
  const faults = [];
  const page = await visitor();
  await createAccount(page, grasp.setUpLink, "admin");
  await grasp.run("study", "add", grasp.file("small.toml", KEYED));
  model.solve = () => "4";
  await grasp.run("run", "small", "--model", "m", "--sessions", "2", "--base-url", model.url);
  const scores = async () => (await exported(grasp, "answers", "score")).flat();

  await page.goto("/studies/small/edit/question?id=sum");
  await expect(page.getByText("It has 2 answers and 0 grades so far.")).toBeVisible();
  await page.locator("[name=prompt]").fill("What is 2 + 2?");
  await page.getByLabel("Parameters").fill("answer = 4");
  await press(page, "Save");
  await expect(page.getByRole("alert")).toContainText("sum has 2 answers");
  await inspect(page, "edit-asks", faults);
  expect(await scores()).toEqual([0, 0]);
  await page.getByLabel("A correction").check();
  await press(page, "Save the change");
  await expect.poll(scores).toEqual([2, 2]);

  await grasp.run("study", "add", grasp.file("small.toml", KEYED.replace("Wat is 2", "What is 3")), "--update");
  await page.goto("/studies/small/grade");
  await follow(page, "Decide");
  await openEverything(page);
  await inspect(page, "design-doubt", faults);
  await press(page, "Another question: keep the old key");
  await expect.poll(scores).toEqual([2, 2]);

  await page.goto("/studies/small/grade");
  await follow(page, "Review what they settled");
  await page.getByRole("button", { name: "0", exact: true }).click();
  await expect(page.getByText("Given by a person")).toBeVisible();
  await inspect(page, "settled", faults);
  expect(await scores()).toEqual([0, 0]);
  await press(page, "Undo");
  expect(await scores()).toEqual([2, 2]);
  expect(faults).toEqual([]);
});

test("runs, imports, a respondent and the study are taken back", async ({ grasp, model, visitor }) => {
  const faults = [];
  await smallStudy(grasp, model, SESSIONS);
  const table = "respondent,population,question,answer\nkim,class,sum,2\nlee,class,sum,3";
  await grasp.run("import", "small", grasp.file("class.csv", table));
  const page = await visitor();
  await signIn(page, "lead", "/studies/small/collect");
  const populations = async () => (await exported(grasp, "respondents", "population")).flat();

  await page.locator("#field-model").fill("other");
  await page.getByLabel("Sessions", { exact: true }).fill("1");
  await openEverything(page);
  await page.getByLabel("Population", { exact: true }).fill("model");
  await press(page, "Start the run");
  await press(page, "Pool them");
  await expect(page.getByText("Finished").first()).toBeVisible();
  await expect(page.getByRole("link", { name: "Grade the answers" })).toBeVisible();
  await openEverything(page);
  await inspect(page, "run-controls", faults);
  await page.getByLabel("New population").fill("other");
  await press(page, "Rename");
  expect(await populations()).toEqual(["model", "model", "class", "class", "other"]);
  await openEverything(page);
  await press(page, "Set it aside");
  expect(await populations()).not.toContain("other");
  await inspect(page, "run-set-aside", faults);

  await follow(page, "Collect");
  await follow(page, "Respondent kim");
  await openEverything(page);
  await page.getByLabel("Reason").fill("Came late");
  await press(page, "Exclude");
  await inspect(page, "transcript-excluded", faults);
  await follow(page, "Collect");
  await expect(page.getByRole("row", { name: "Respondent kim" })).toContainText("Excluded by lead");
  await inspect(page, "collect-batches", faults);
  await follow(page, "Respondent kim");
  await press(page, "Erase this respondent for good…");
  await expect(page.getByText("This erases 1 respondent, with 1 answer")).toBeVisible();
  await inspect(page, "erase-asks", faults);
  await press(page, "Erase for good");

  const soon = new Date(Date.now() + 5 * 24 * 3600 * 1000).toISOString().slice(0, 10);
  await page.getByLabel("Date of erasure").fill(soon);
  await press(page, "Set the date");
  await press(page, "Set the date");
  await expect(page.getByText("Export what you need before then")).toBeVisible();
  await inspect(page, "records", faults);

  await follow(page, "Overview");
  await follow(page, "Import 1");
  await openEverything(page);
  await inspect(page, "import", faults);
  await press(page, "Delete it…");
  await press(page, "Erase for good");
  expect(await populations()).toEqual(["model", "model"]);
  await press(page, "Delete the whole study…");
  await press(page, "Erase for good");
  await expect(page.getByText("You are not part of a study yet")).toBeVisible();
  expect(faults).toEqual([]);
});

test("accounts are looked after without a shell", async ({ grasp, model, visitor }) => {
  const faults = [];
  await smallStudy(grasp, model, []);
  const [admin, ann] = [await visitor(), await visitor()];
  await createAccount(admin, grasp.setUpLink, "admin");
  await admin.goto("/studies/small/grade");
  await press(admin, "Invite a researcher");
  await inspect(admin, "invited", faults);
  await press(admin, "Revoke");
  await expect(admin.getByText("Invited by admin")).toBeHidden();

  await follow(admin, "Admin");
  await follow(admin, "ann");
  await press(admin, "Make a password reset link");
  await inspect(admin, "account", faults);
  await ann.goto(await admin.locator(".shareable code").textContent());
  await inspect(ann, "reset", faults);
  await ann.getByLabel("New password").fill("a passing one");
  await press(ann, "Set the password");
  await follow(ann, "Password");
  await ann.getByLabel("Present password").fill("a passing one");
  await ann.getByLabel("New password").fill(PASSWORD);
  await press(ann, "Change the password");
  await expect(ann.getByText("Your password has been changed")).toBeVisible();
  await inspect(ann, "password", faults);

  await press(admin, "Disable the account…");
  await press(admin, "Disable the account");
  await ann.goto("/");
  await expect(ann.getByRole("heading", { name: "Sign in" })).toBeVisible();
  expect(faults).toEqual([]);
});

test("a grade that was given offline is sent from any staff page", async ({ grasp, model, visitor }) => {
  await smallStudy(grasp, model, SESSIONS);
  const page = await visitor();
  await signIn(page, "ann", QUEUE);
  await shownAnswer(page);
  await page.context().setOffline(true);
  await page.keyboard.press("2");
  await expect(page.locator(".save-status")).toHaveText("Not saved");
  await page.close();
  await page.context().setOffline(false);
  const home = await page.context().newPage();
  await home.goto("/");
  await expect(home.getByText("have now been sent")).toBeVisible();
  expect(await exported(grasp, "grades", "score")).toEqual([[2]]);
});

test("the desk shows what is true after an undo, the keys and a refusal", async ({ grasp, model, visitor }) => {
  await smallStudy(grasp, model, SESSIONS);
  const page = await visitor();
  await signIn(page, "ann", QUEUE);
  const first = await shownAnswer(page);
  await pressKeys(page, "0");
  await expect(page.locator(".save-status")).toHaveText("Saved");
  const revise = async () => {
    await page.goto("/studies/small/grade/mine");
    await follow(page, first);
    await shownAnswer(page);
  };
  await revise();
  await pressKeys(page, "1", "u");
  await expect(page.locator(".rubric [aria-current] .score")).toHaveText("0");
  await expect(page.locator(".save-status")).toHaveText("Saved");

  await page.getByRole("button", { name: "Keys" }).click();
  await page.keyboard.press("Escape");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog")).toBeHidden();

  await changeRubric(grasp);
  await page.keyboard.press("2");
  await page.getByRole("button", { name: "Dismiss" }).click();
  await expect(page.locator(".save-status")).toBeEmpty();
  await revise();
  await expect(page.getByText("Under an earlier rubric or key you gave 0")).toBeVisible();
});
