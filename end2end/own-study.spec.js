// A researcher's own study, from the template to the table, and answers that come from elsewhere.

import { expect, test } from "./support/fixtures.js";
import { inspect, openEverything } from "./support/looks.js";
import {
  PHONE,
  answer,
  createAccount,
  download,
  follow,
  gradeAll,
  press,
  startGrading,
  worth,
} from "./support/people.js";

const label = (page, name) => page.getByLabel(name, { exact: true });

async function createStudy(page, faults) {
  await follow(page, "New study");
  await label(page, "Title").fill("Understanding remainders");
  await label(page, "Name").fill("remainders");
  await inspect(page, "new-study", faults);
  await press(page, "Create the study");
}

test("a study is made from the template, answered, graded and exported, with no file edited", async ({
  grasp,
  model,
  visitor,
}) => {
  test.slow();
  const faults = [];
  const page = await visitor();
  await createAccount(page, grasp.setUpLink, "researcher");
  await createStudy(page, faults);
  await expect(page.getByText("7 questions still to write")).toBeVisible();
  await inspect(page, "template", faults);

  await test.step("a question gets random values, maths and an image; a faulty edit is kept", async () => {
    const picture = await page.getByRole("heading", { level: 1 }).screenshot();
    await follow(page, "Edit question result");
    await openEverything(page);
    await label(page, "Prompt").fill("What is ${{ a }} \\bmod {{ c }}$?");
    await label(page, "Reference answer").fill("It is **{{ answer }}**.");
    await label(page, "Parameters").fill("a = between(20, 99)\nb = choose([3, 7])\nanswer = a % b");
    await label(page, "Checker").selectOption("number");
    await press(page, "Save");
    await expect(page.getByRole("alert")).toContainText("undefined value at `c` (names it can use: a, answer, b");
    await expect(label(page, "Parameters")).toHaveValue(/answer = a % b/);
    await label(page, "Prompt").fill("What is ${{ a }} \\bmod {{ b }}$?");
    await openEverything(page);
    await label(page, "Image file").setInputFiles({ name: "title.png", mimeType: "image/png", buffer: picture });
    await label(page, "Alternative text").fill("The title.");
    await press(page, "Save and see it");
    await expect(page.locator("#as-asked math")).toBeVisible();
    await inspect(page, "edit-question", faults);
    await follow(page, "Back to the study");
  });

  await test.step("the forms, a rubric and the consent are edited", async () => {
    await follow(page, "Edit question trace");
    await label(page, "Prompt").fill("Divide 100 by 7, step by step.");
    await press(page, "Save");
    await follow(page, "Edit form second");
    await press(page, "Remove this form");
    await press(page, "Remove it");
    await follow(page, "Edit form first");
    for (const position of [3, 4, 5]) await label(page, `Question ${position}`).selectOption("");
    await inspect(page, "edit-form", faults);
    await press(page, "Save");
    await follow(page, "Edit rubric calculation");
    await label(page, "Label 3").fill("Flawless");
    await inspect(page, "edit-rubric", faults);
    await press(page, "Save");
    await follow(page, "Edit the title, consent and instructions");
    await label(page, "Consent").fill("Ask the *department office*.");
    await inspect(page, "edit-basics", faults);
    await press(page, "Save");

    await follow(page, "Edit as TOML");
    const broken = (await label(page, "TOML").inputValue()).replace('level = "2"', 'level = "22"');
    await label(page, "TOML").fill(broken);
    await press(page, "Save");
    await expect(page.getByRole("alert")).toContainText(
      /line \d+: question `trace`: there is no level `22`.*level = "22"/s,
    );
    await expect(label(page, "TOML")).toHaveValue(broken);
    await inspect(page, "edit-file", faults);
    await follow(page, "Cancel");
  });

  await test.step("the form is previewed both ways", async () => {
    await follow(page, "As a model: form first");
    await expect(page.getByText("[Figure: The title.]")).toBeVisible();
    await inspect(page, "as-a-model", faults);
    await follow(page, "Preview as a student");
    await page.getByRole("checkbox").check();
    await press(page, "Begin");
    await answer(page, "a preview");
  });

  await test.step("it is opened, with personal links, codes and a debrief", async () => {
    await page.goto("/studies/remainders/collect");
    await press(page, "Open the study");
    await follow(page, "Recruiting");
    await page.getByLabel("Give a completion code").check();
    await page.getByLabel("Offer worked solutions").check();
    await label(page, "Closes").fill("2099-01-15T17:00");
    await label(page, "Time zone").fill("Europe/Paris");
    await label(page, "Prolific completion code").fill("C1A2B3");
    await press(page, "Save");
    await label(page, "Population of a shared link").fill("evening class");
    await press(page, "Add a shared link");
    await label(page, "Their population").fill("evening class");
  });

  const [, link] = (await download(page, "Download personal links", "button")).split("\n");
  await page.reload();
  await inspect(page, "recruiting", faults);

  const student = await visitor(PHONE);

  await test.step("a student and a model answer", async () => {
    await student.goto(link);
    await expect(student.getByRole("main")).toContainText(/department office.*15 Jan 2099 at 17:00 CET/s);
    await student.getByRole("checkbox").check();
    await press(student, "Begin");
    await expect(student.getByAltText("The title.")).not.toHaveJSProperty("naturalWidth", 0);
    await inspect(student, "own-question", faults);
    const [a, b] = await student.locator("math mn").allTextContents();
    await answer(student, String(a % b));
    await answer(student, worth(1));
    await press(student, "Finish");
    await inspect(student, "completion", faults);
    await label(page, "Codes that were handed in").fill(
      `Zoë ${await student.locator(".completion-code").textContent()}\nABCD`,
    );
    await press(page, "Check the codes");
    await expect(page.getByRole("heading", { name: "Valid codes: 1 of 2" })).toBeVisible();
    await inspect(page, "codes", faults);

    await page.goto("/admin/providers");
    await label(page, "Name").fill("lab");
    await label(page, "Base URL").fill(model.url);
    await label(page, "API key").fill("lab-key");
    await press(page, "Add the provider");
    await press(page, "Test lab");
    await inspect(page, "providers", faults);
    await page.goto("/studies/remainders/collect");
    await label(page, "Provider").selectOption("lab");
    await expect(page.locator("#models-listed option")).toHaveAttribute("value", "mock-large");
    await openEverything(page);
    await label(page, "Model").fill("mock-large");
    await page.getByLabel("Replay").selectOption("evening class");
    for (const [name, value] of [
      ["Token limit", "100"],
      ["Input price", "2"],
      ["Output price", "8"],
      ["Spending cap", "0.0001"],
    ])
      await label(page, name).fill(value);
    await press(page, "Estimate");
    await expect(page.getByRole("status")).toContainText("2 calls in 1 session");
    await inspect(page, "estimate", faults);
    await press(page, "Start the run");
    await expect(page.getByText("could pass the spending cap")).toBeVisible();
    await inspect(page, "run-capped", faults);
    await label(page, "Spending cap").fill("1");
    await press(page, "Resume");
    await expect(page.getByRole("link", { name: "Grade the answers" })).toBeVisible();
  });

  await test.step("the answers are graded and exported", async () => {
    await startGrading(page, "remainders");
    await expect(page.getByText("Flawless")).toBeVisible();
    // The student's bare number may have been drawn for the audit.
    await gradeAll(page, 2);
    await page.goto("/studies/remainders/results");
    const levels = JSON.parse(await download(page, "levels as JSON"));
    expect(levels.map(({ population, level, n, mean }) => [population, level, n, mean].join())).toEqual([
      "evening class,1,1,2",
      "evening class,2,1,1",
      "evening class,all,1,1.5",
      "mock-large,1,1,2",
      "mock-large,2,1,2",
      "mock-large,all,1,2",
    ]);
  });

  await test.step("once it has closed, the student sees solutions, and withdraws", async () => {
    await follow(page, "Collect");
    await press(page, "Close the study");
    await student.goto(link);
    await follow(student, "see your last page");
    await expect(student.getByRole("main")).toContainText(/Thank you.*Worked solution.*It is \d/s);
    await inspect(student, "debrief", faults);
    await follow(student, "Keep your own link");
    await student.getByRole("checkbox").check();
    await inspect(student, "own-link", faults);
    await press(student, "Withdraw");
    await inspect(student, "withdrawn", faults);
    expect(await grasp.run("export", "remainders")).not.toContain("evening class");
  });

  expect(faults).toEqual([]);
});

test("an export is previewed, its mapping corrected, and imported once", async ({ grasp, visitor }) => {
  const faults = [];
  const page = await visitor();
  const csv =
    "Timestamp;Email Address;E4b-1;Run it on 24 and 15\n9:00;zoe@example.org;Like tiles;3\n9:01;al@example.org;;5\n";
  const upload = async () => {
    await label(page, "Table").setInputFiles({ name: "form.csv", mimeType: "text/csv", buffer: Buffer.from(csv) });
    await press(page, "Preview");
  };
  await createAccount(page, grasp.setUpLink, "researcher");
  await page.goto("/studies/algorithms/import");
  await inspect(page, "import", faults);
  await upload();
  await expect(page.getByRole("heading", { name: "Read as a Google Forms export" })).toBeVisible();
  await expect(label(page, "Email Address")).toHaveValue("skip");
  await label(page, "Run it on 24 and 15").selectOption("question:E1");
  await label(page, "Population").fill("class");
  const store = page.getByRole("button", { name: "Import 2 respondents" }).first();
  await store.click();
  await expect(page.getByText("Not imported yet")).toBeVisible();
  await inspect(page, "import-preview", faults);
  await store.click();
  await expect(page.getByRole("status")).toContainText("Imported 2 respondents");
  const answers = JSON.parse(await grasp.run("export", "algorithms", "--table", "answers", "--format", "json"));
  expect(answers.map((row) => [row.population, row.question, row.answer].join())).toEqual([
    "class,E4b-1,Like tiles",
    "class,E1,3",
    "class,E1,5",
  ]);

  await page.goto("/import");
  await label(page, "Name of the study").fill("pilot");
  await upload();
  await store.click();
  await expect(page.getByRole("status")).toContainText("Imported 2 respondents");
  await upload();
  await expect(page.getByText("Already there")).toBeVisible();
  await expect(store).toBeHidden();
  expect(faults).toEqual([]);
});

test("flow-examples shows a student its example, and charts the conditions side by side", async ({
  grasp,
  model,
  visitor,
}) => {
  const faults = [];
  const page = await visitor();
  model.replies = Array(3).fill("The maximum flow is 999.");
  await grasp.run("run", "flow-examples", "--model", "mock", "--sessions", "4", "--base-url", model.url);
  await createAccount(page, grasp.setUpLink, "researcher");
  await page.goto("/studies/flow-examples/results");
  await expect(page.locator(".chart")).toContainText(/no example.*a worked example/s);
  await expect(page.getByRole("region", { name: "The tests of H1" })).toContainText("level 1, example = worked − none");
  await expect(page.getByRole("heading", { name: "Table of scores: a worked example" })).toBeVisible();
  await inspect(page, "experiment", faults);
  await page.goto("/preview/flow-examples/new?form=after-an-example");
  await page.getByRole("checkbox").check();
  await press(page, "Begin");
  await expect(page.getByText("No other path")).toBeVisible();
  await inspect(page, "worked-example", faults);
  expect(faults).toEqual([]);
});
