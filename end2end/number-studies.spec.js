// The four number studies, taken by a student and by a mock model, and their figures.

import { expect, test } from "./support/fixtures.js";
import { inspect, openEverything } from "./support/looks.js";
import { PHONE, answer, createAccount, follow, press } from "./support/people.js";

/** Goes through the whole quiz, answering each passage with `solve`. Gives the number of questions. */
async function take(student, study, solve, faults) {
  await student.goto(`/s/${study}`);
  await student.getByRole("checkbox").check();
  await press(student, "Begin");
  await inspect(student, `${study}-question`, faults);
  let asked = 0;
  for (; await student.locator(".passage").isVisible(); asked += 1) {
    await answer(student, solve(await student.locator(".passage").textContent()));
  }
  await press(student, "Finish");
  await expect(student.locator("main")).toHaveAttribute("data-finished");
  return asked;
}

const sorted = (passage) => passage.split(", ").sort().join(", ");
const asModel = (solve) => (question) =>
  question.includes("Python") ? "ans = 9000" : solve(question.split("\n\nClose with a line")[0].split("\n").at(-1));

const STUDIES = [
  {
    study: "place-value",
    solve: sorted,
    questions: 6,
    runs: [["--sessions", "8"]],
    charts: ["Accuracy against k, for both steps", "Step 2, by the length of the pieces"],
    mean: 1,
  },
  {
    study: "word-problems",
    solve: () => "The answer is Nine Thousand.",
    questions: 6,
    runs: [["--sessions", "12"]],
    charts: ["Digits against words, for both methods", "The difference from digits"],
    mean: 0,
  },
  {
    study: "numerals",
    solve: () => "I don't know",
    questions: 4,
    runs: [
      ["--forms", "context", "--sessions", "26"],
      ["--forms", "minimal-pairs", "--sessions", "12"],
      ["--forms", "bases", "--sessions", "30"],
    ],
    charts: [
      "Operators by the form of the variables",
      "Operators by language",
      "What a line of context adds",
      "Minimal pairs",
      "The same puzzle in other bases",
    ],
    mean: 0,
  },
  {
    study: "arithmetic",
    solve: () => "9000/7",
    questions: 5,
    runs: [["--sessions", "10"]],
    charts: ["Exact answers, by the length of the expression"],
    mean: 0,
  },
];

for (const { study, solve, questions, runs, charts, mean } of STUDIES) {
  test(`${study} is taken by a student and a model, and opens on its own figure`, async ({ grasp, model, visitor }) => {
    test.slow();
    const faults = [];
    await grasp.run("study", "open", study);
    expect(await take(await visitor(PHONE), study, solve, faults)).toBe(questions);
    model.solve = asModel(solve);
    for (const options of runs) await grasp.run("run", study, "--model", "mock", "--base-url", model.url, ...options);

    const levels = JSON.parse(await grasp.run("export", study, "--format", "json"));
    const overall = levels.filter((row) => row.level === "all").map((row) => [row.population, row.mean, row.ungraded]);
    expect(overall).toEqual([
      ["mock", mean, 0],
      ["people", mean, 0],
    ]);
    const page = await visitor();
    await createAccount(page, grasp.setUpLink, "researcher");
    await page.goto(`/studies/${study}/results`);
    await expect(page.locator(".figure-title h2")).toHaveText(charts);
    await expect(page.locator(".chart").first()).toContainText("Published:");
    await inspect(page, `${study}-results`, faults);
    expect(faults).toEqual([]);
  });
}

test("a data set is loaded on its page, and a model votes on every problem of it", async ({
  grasp,
  model,
  visitor,
}) => {
  test.slow();
  const faults = [];
  await grasp.run("study", "add", "word-problems");
  const page = await visitor();
  await createAccount(page, grasp.setUpLink, "researcher");
  await page.goto("/studies/word-problems/design");
  await inspect(page, "design-with-data", faults);
  await follow(page, "Load a data set");
  const load = async (text) => {
    await page.getByLabel("File", { exact: true }).setInputFiles(grasp.file("problems.csv", text));
    await press(page, "Load it");
  };
  await load("question,answer\nHow many?,some\n");
  await expect(page.getByRole("alert")).toContainText("Line 2: the answer `some` is not a number");
  await load("question;equation;answer\nWhat is <b>2*3*4</b> for $5 or $6?;2*3;24\n");
  await expect(page.getByRole("status")).toHaveText("Loaded 1 question.");
  await expect(page.getByText("has an equation worth 6, but the answer 24")).toBeVisible();
  await inspect(page, "data", faults);

  model.solve = () => `The answer is ${[24, 23, 24][model.calls % 3]}.`;
  await page.goto("/studies/word-problems/collect");
  await openEverything(page);
  await page.getByLabel("Model", { exact: true }).fill("mock");
  await page.getByLabel("Repeats").fill("1");
  await page.getByLabel("Samples").fill("3");
  await page.getByLabel("Conditions").selectOption("approach=chain");
  await page.getByLabel("At once").fill("1");
  await press(page, "Start the run");
  // The run's page reloads itself at the end, which would cancel a visit to another.
  await expect(page.getByRole("link", { name: "Grade the answers" })).toBeVisible();
  expect(model.calls).toBe(9);
  await page.goto("/studies/word-problems/attempts/1");
  await expect(page.locator(".passage").last()).toHaveText("What is <b>2*3*4</b> for $5 or $6?");
  await expect(page.getByText(/^Sample \d/)).toHaveText(["Sample 1: 23", "Sample 2: 24", "Sample 3: 24"]);
  await inspect(page, "votes", faults);
  expect(faults).toEqual([]);
});

test("the LSTM baseline sits the arithmetic quiz, and refuses what is too long for it", async ({ grasp, lstm }) => {
  await grasp.run("study", "add", "arithmetic");
  const sit = (name, ...options) => grasp.run("run", "arithmetic", "--model", name, "--base-url", lstm, ...options);
  await sit("short", "--forms", "short", "--sessions", "30", "--seed", "1");
  await sit("all", "--forms", "people", "--sessions", "1");

  const answers = JSON.parse(await grasp.run("export", "arithmetic", "--table", "answers", "--format", "json"));
  const of = (population) => answers.filter((row) => row.population === population);
  expect(of("short").map((row) => row.state === "refused")).toEqual(Array(30).fill(false));
  expect(of("short").filter((row) => row.score === 1).length).toBeGreaterThan(2);
  expect(of("all").map((row) => row.state === "refused")).toEqual([false, false, false, true, true]);
});
