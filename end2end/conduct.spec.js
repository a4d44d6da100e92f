// How an answer was written, time limits, sections, waves, and what a student gets back.

import { expect, test } from "./support/fixtures.js";
import { ready, saved } from "./support/devices.js";
import { inspect, openEverything } from "./support/looks.js";
import {
  PHONE,
  answer,
  box,
  consent,
  createAccount,
  download,
  follow,
  press,
  shownAnswer,
  startGrading,
  workQueue,
} from "./support/people.js";

const question = (id) => `{ id = "${id}", level = "1", rubric = "plain", prompt = "Explain the ${id}.", reference = "So." }`;
const STUDY = `name = "timed"
title = "Timed"
consent = "Take part."
default_forms = "all"
signals = true
asks_about_aid = true
levels = [{ id = "1", name = "Explanation" }]
rubrics.plain.scale = [{ score = 0, label = "Wrong" }, { score = 2, label = "Right" }]
questions = [${["loop", "base", "bound"].map(question)}]
forms = [{ id = "only", set = "all", questions = ["loop", "base", "bound"], no_return_after = [1] }]`;
const BORROWED = "Certainly! Here is a thorough explanation. ".repeat(5);

const label = (page, name) => page.getByLabel(name, { exact: true });

async function setUp(grasp, visitor) {
  await grasp.run("study", "add", grasp.file("timed.toml", STUDY));
  await grasp.run("study", "open", "timed");
  const page = await visitor();
  await createAccount(page, grasp.setUpLink, "researcher");
  await page.goto("/studies/timed/recruiting");
  const table = async (name) => JSON.parse(await grasp.run("export", "timed", "--table", name, "--format", "json"));
  return { page, table };
}

test("pasting, leaving the page and running out of time are counted, and reach no grader", async ({ grasp, visitor }) => {
  test.slow();
  const faults = [];
  const { page, table } = await setUp(grasp, visitor);
  await label(page, "Time limit").fill("1");
  await press(page, "Save");

  const student = await visitor({ ...PHONE, permissions: ["clipboard-read", "clipboard-write"] });
  await student.goto("/s/timed");
  await expect(student.getByRole("main")).toContainText(/characters you paste.*You have 1 minute/s);
  await inspect(student, "counted-consent", faults);
  await consent(student, "/s/timed");
  await ready(student);
  await box(student).pressSequentially("mine ");
  for (const keys of ["Control+a", "Control+x", "Control+v", "Control+v"]) await student.keyboard.press(keys);
  await student.evaluate((text) => navigator.clipboard.writeText(text), BORROWED);
  await student.keyboard.press("Control+v");
  await expect(box(student)).toHaveValue(`mine mine ${BORROWED}`);
  await expect(saved(student)).toBeVisible();
  await inspect(student, "end-of-section", faults);
  await student.reload();
  await ready(student);
  // A browser under test has no other window to lose the focus to.
  await student.evaluate(async () => {
    dispatchEvent(new Event("blur"));
    await new Promise((resolve) => setTimeout(resolve, 2000));
    dispatchEvent(new Event("focus"));
  });
  await student.goto("/s/timed/q/2");
  await expect(student).toHaveURL(/q\/1$/);
  await ready(student);
  await press(student, "Continue");
  await student.goto("/s/timed/q/1");
  await follow(student, "Go on with the quiz");
  await ready(student);
  await box(student).fill("half a thought");
  await student.evaluate(() => dispatchEvent(new Event("blur")));

  const plain = await visitor({ javaScriptEnabled: false });
  await consent(plain, "/s/timed");
  for (const text of ["one", "two", "three"]) await answer(plain, text);
  await plain.getByLabel("No", { exact: true }).check();
  await press(plain, "Finish");

  await expect(student.getByRole("heading", { name: "Your time is up" })).toBeVisible({ timeout: 70_000 });
  await inspect(student, "time-is-up", faults);
  await student.getByLabel("Yes").check();
  await press(student, "Finish with these answers");

  const answers = await table("answers");
  expect(answers.map((row) => [row.state, row.pasted_characters])).toEqual([
    ["answered", BORROWED.length],
    ["answered", 0],
    ["not_reached", null],
    ...Array(3).fill(["answered", null]),
  ]);
  expect(answers[0].seconds_away).toBeGreaterThanOrEqual(2);
  expect(answers[1].seconds_away).toBeGreaterThan(0);
  expect(answers[0].seconds_spent).toBeGreaterThan(answers[0].seconds_away);
  const people = async () => (await table("respondents")).map((row) => [row.flags.replace(/ ?fast/, ""), row.used_aid, row.excluded]);
  expect(await people()).toEqual([["pasted aid", true, false], ["", false, false]]);

  await test.step("a grader sees none of it, and marks a comment for its author", async () => {
    await startGrading(page, "timed");
    await shownAnswer(page);
    await workQueue(page, async (text) => {
      expect(await page.content()).not.toMatch(/paste|away|\baid\b|flags/i);
      if (text.includes("half")) {
        await label(page, "Comment").fill("Finish the thought.");
        await page.getByLabel("Whoever wrote the answer may read this").check();
        await inspect(page, "comment-for-author", faults);
        await page.getByRole("heading").first().click();
      }
      return [text.includes("Certainly") ? "2" : "0"];
    });
  });

  await test.step("the researcher sees the scores without the flagged, and makes a rule", async () => {
    await page.goto("/studies/timed/results");
    await follow(page, "See the scores without them");
    await expect(page.getByRole("columnheader", { name: "Without the flagged" })).toBeVisible();
    await inspect(page, "flags", faults);
    await follow(page, "Choose what is counted, and which flags exclude");
    await label(page, "Paste at least this many characters").fill("200");
    await inspect(page, "edit-rules", faults);
    await press(page, "Save");
    expect(await people()).toEqual([["pasted aid", true, true], ["", false, false]]);
    await page.goto("/studies/timed/attempts/1");
    await expect(page.getByText(`characters pasted: ${BORROWED.length}`)).toBeVisible();
  });

  await test.step("released scores reach the student", async () => {
    await page.goto("/studies/timed/recruiting");
    await page.getByLabel("Release scores").check();
    await press(page, "Save");
    await student.reload();
    await expect(student.getByRole("main")).toContainText(/2 out of 2.*0 out of 2.*Finish the thought/s);
    await inspect(student, "own-scores", faults);
  });

  expect(faults).toEqual([]);
});

test("one personal link serves two waves, and the results show the change", async ({ grasp, visitor }) => {
  const faults = [];
  const { page, table } = await setUp(grasp, visitor);
  const setWaves = async (closes, opens) => {
    await page.goto("/studies/timed/recruiting");
    await openEverything(page);
    await label(page, "Wave 1: name").fill("before");
    await label(page, "Wave 1: closes").fill(closes);
    await label(page, "Wave 2: name").fill("after");
    await label(page, "Wave 2: opens").fill(opens);
    await press(page, "Save");
  };
  await setWaves("2099-01-01T09:00", "2099-02-01T09:00");
  await inspect(page, "waves", faults);
  await label(page, "Personal links").fill("2");
  const links = (await download(page, "Download personal links", "button")).trim().split("\n").slice(1);
  const student = await visitor(PHONE);
  const takeAll = async (text) => {
    for (const link of links) {
      await consent(student, link);
      for (const number of [1, 2, 3]) await answer(student, `${text} ${number}`);
      await press(student, "Finish");
      await student.goto(link);
      await expect(student.getByRole("heading", { name: "Already finished" })).toBeVisible();
    }
  };
  await takeAll("unsure");
  await setWaves("2020-01-01T09:00", "2020-02-01T09:00");
  await takeAll("right");
  await startGrading(page, "timed");
  await workQueue(page, (text) => [text.includes("right") ? "2" : "0"]);
  expect((await table("respondents")).map((row) => `${row.respondent} ${row.wave}`)).toEqual(["1 before", "2 before", "1 after", "2 after"]);
  await page.goto("/studies/timed/results");
  await expect(page.getByRole("table", { name: "From wave to wave" }).or(page.getByLabel("From wave to wave")).first()).toContainText("2.00");
  await inspect(page, "wave-scores", faults);
  for (const tab of ["Comparisons", "Figures"]) {
    await follow(page, tab);
    await inspect(page, `wave-${tab}`, faults);
  }
  expect(faults).toEqual([]);
});
