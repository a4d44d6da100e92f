import { expect, test } from "./support/fixtures.js";
import {
  PHONE,
  answer,
  createAccount,
  download,
  follow,
  gradeAll,
  press,
  reachFirstQuestion,
  startGrading,
  worth,
} from "./support/people.js";

test("from the first start, through a student, a model and a grader, to the table", async ({
  grasp,
  model,
  visitor,
}) => {
  const researcher = await visitor();
  await createAccount(researcher, grasp.setUpLink, "researcher");

  await test.step("a student answers on a phone, and skips the last question", async () => {
    const student = await visitor(PHONE);
    await reachFirstQuestion(student);
    for (const score of [2, 1, 0, 2]) await answer(student, worth(score));
    await press(student, "Skip this question");
    await press(student, "Finish");
    await expect(student.locator("main[data-finished]")).toContainText("Thank you");
  });

  await test.step("six model sessions run, with live progress", async () => {
    let release;
    await follow(researcher, "Collect");
    await researcher.getByLabel("Model", { exact: true }).fill("telltale-model");
    await researcher.getByLabel("Sessions").fill("6");
    model.gate = new Promise((resolve) => (release = resolve));
    await press(researcher, "Start the run");
    await expect(researcher.getByText("12 of 30")).toBeVisible();
    release();
    await expect(researcher.getByRole("link", { name: "Grade the answers" })).toBeVisible();
    expect(model.calls).toBe(30);
    await follow(researcher, "Session 2");
    await expect(researcher.getByText(worth(1))).toBeVisible();
  });

  await test.step("an invited grader scores everything by keyboard", async () => {
    await follow(researcher, "Grade");
    await press(researcher, "Invite a grader");
    const grader = await visitor();
    await createAccount(grader, await researcher.getByText("/join/").textContent(), "ta");
    await startGrading(grader);
    expect(await gradeAll(grader)).toBe(34);
    await follow(grader, "See the progress");
    await expect(grader.getByText("Nothing is waiting for you")).toBeVisible();
  });

  await follow(researcher, "Results");
  await expect(researcher.getByRole("row", { name: /Execution/ })).toContainText("2.00 1.21 to 2.00 n = 6");
  const [header, ...lines] = (await download(researcher, "levels as CSV")).trim().split("\n");
  expect(header).toMatch(/^population,level,n,mean,ci_low,ci_high,ungraded,provisional,unit,method/);
  const rounded = lines
    .map((line) => line.split(","))
    .filter(([, level]) => !/\d[ab]/.test(level))
    .map(([population, level, n, ...rest]) =>
      [population, level, n, ...rest.slice(0, 3).map((x) => Number(x).toFixed(4)), rest[4]].join(" "),
    );
  // The intervals were computed with SciPy.
  expect(rounded).toEqual([
    "telltale-model 1 6 2.0000 1.2139 2.0000 false",
    "telltale-model 2 6 2.0000 1.2139 2.0000 false",
    "telltale-model 3 6 1.0000 0.6560 1.3440 false",
    "telltale-model 4 6 0.0000 0.0000 0.7861 false",
    "telltale-model 5 6 0.0000 0.0000 0.7861 false",
    "telltale-model all 6 1.0000 0.6560 1.3440 false",
    "undergraduate 1 1 2.0000 0.1000 2.0000 false",
    "undergraduate 2 1 1.0000 0.1068 1.8932 false",
    "undergraduate 3 1 0.0000 0.0000 1.9000 false",
    "undergraduate 4 1 2.0000 0.1000 2.0000 false",
    "undergraduate 5 1 0.0000 0.0000 1.9000 false",
    "undergraduate all 1 1.0000 0.1068 1.8932 false",
  ]);

  await follow(researcher, "Downloads");
  const answers = JSON.parse(await download(researcher, "answers as JSON"));
  expect(answers).toHaveLength(35);
  expect(answers[4]).toMatchObject({ population: "undergraduate", state: "skipped", score: 0 });
});

test("without JavaScript, a newcomer adds the demo and grades it by mouse", async ({ grasp, visitor }) => {
  const page = await visitor({ javaScriptEnabled: false });
  await createAccount(page, grasp.setUpLink, "researcher");
  await press(page, "Add the simulated demo");
  await expect(page.getByText("With 16 answers not yet graded")).toBeVisible();
  await follow(page, "Go to grading");
  await follow(page, "Start grading");
  const grade = async (left) => {
    await expect(page.getByRole("link", { name: new RegExp(`^${left} answers? left`) })).toBeVisible();
    await page.getByRole("button", { name: /^(2|Save)/ }).click();
  };
  const left = Number.parseInt(await page.getByRole("link", { name: /answers left/ }).textContent());
  await grade(left);
  await press(page, "Undo");
  await expect(page.getByText("That is undone")).toBeVisible();
  for (let count = left; count > 0; count -= 1) await grade(count);
  await follow(page, "Results");
  await expect(page.getByText("This study is simulated")).toBeVisible();
  await expect(page.getByText("not yet graded")).toBeHidden();
});

test("a run that ends does not call back a researcher who is leaving its page", async ({ grasp, model, visitor }) => {
  const page = await visitor();
  await createAccount(page, grasp.setUpLink, "researcher");
  await page.goto("/studies/algorithms");
  await follow(page, "Collect");
  await page.getByLabel("Model", { exact: true }).fill("mock");
  await page.getByLabel("Sessions").fill("1");
  let release;
  model.gate = new Promise((resolve) => (release = resolve));
  await press(page, "Start the run");
  await expect(page.getByText("2 of 5")).toBeVisible();
  await page.waitForResponse(/\/progress\b/);

  // The results page is held back until the run's page has twice been told that the run is over.
  const toldOver = () => page.waitForResponse((response) => response.status() === 205);
  await page.route("**/results", async (route) => {
    release();
    await toldOver();
    await toldOver();
    await route.continue();
  });
  await follow(page, "Results");
  await expect(page).toHaveURL(/results$/);
});
