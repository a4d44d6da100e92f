// A study of another algorithm, written in forms alone: a script, a graph, code tests, a choice and a drawn answer.

import { expect, test } from "./support/fixtures.js";
import { ready, saved } from "./support/devices.js";
import { inspect, openEverything } from "./support/looks.js";
import {
  PHONE,
  box,
  consent,
  createAccount,
  follow,
  giveBackground,
  press,
  pressKeys,
  startGrading,
} from "./support/people.js";

const label = (page, name) => page.getByLabel(name, { exact: true });

const SCRIPT = `def generate(random):
    names = ["S"] + random.sample("ABCDEFG", 3)
    edges = [[a, b, random.randint(1, 9)] for a, b in zip(names, names[1:])]
    return {"figure": {"graph": edges, "directed": True}, "answer": names}

def check(values, order):
    wrong = sum(a != b for a, b in zip(order, values["answer"]))
    return (2, "in order") if order == values["answer"] else (0, f"{wrong} out of place")`;
const TESTS = `function = "sinks"
cases = [{ args = [3, [[0, 1], [1, 2]]], expect = [2] }, { args = [2, []], expect = [0, 1] }]`;
const CODE = "def sinks(n, edges):\n    return [v for v in range(n) if all(a != v for a, b in edges)]";

/** The vertices of a chain, from the text that stands for its figure. */
const chain = (text) => ["S", ...Array.from(text.matchAll(/-> (\w)/g), (match) => match[1])].join(", ");

function solve(question) {
  if (question.includes("topological")) return `Answer: ${chain(question)}`;
  if (question.includes("Which graphs")) return "Answer: Directed cycles";
  return question.includes("sinks") ? CODE : "Answer: Fairly";
}

/** Empties the queue, which may hold settled answers for the audit. Gives whether each photo was shown. */
async function gradeAll(page, faults) {
  const shown = [];
  for (let text = await pressKeys(page); text !== null; ) {
    if (text.includes("photo")) {
      const photo = page.locator("img.drawn, .drawn img");
      shown.push(await photo.evaluate((image) => image.decode().then(() => image.naturalWidth > 0)));
      await inspect(page, "drawn-desk", faults);
    }
    text = await pressKeys(page, /cycles|Fairly/.test(text) ? "0" : "2");
  }
  return shown;
}

async function fill(page, fields) {
  await openEverything(page);
  for (const [name, value] of Object.entries(fields)) {
    const isMenu = (await label(page, name).evaluate((field) => field.tagName)) === "SELECT";
    await (isMenu ? label(page, name).selectOption(value) : label(page, name).fill(value));
  }
}

async function write(page, question, fields) {
  await follow(page, `Edit question ${question}`);
  await fill(page, fields);
  await press(page, "Save");
}

test("a study with a script, a graph, code tests and a choice goes from its forms to the table", async ({
  grasp,
  model,
  visitor,
}) => {
  test.slow();
  const faults = [];
  const page = await visitor();
  await createAccount(page, grasp.setUpLink, "researcher");
  await follow(page, "New study");
  await fill(page, { Title: "Topological order", Name: "order" });
  await press(page, "Create the study");

  await test.step("a script's error has its line, and an answer is tried before saving", async () => {
    await follow(page, "Edit question result");
    await fill(page, {
      Prompt: "Give this graph’s vertices in topological order.",
      "Reference answer": "{{ answer | join(', ') }}",
      "Result to ask for": "list",
      Script: SCRIPT.replace("names[1:]", "nmes[1:]"),
    });
    await press(page, "Save");
    await expect(page.getByRole("alert")).toContainText(/its line 3, .*NameError: name 'nmes'/);
    await label(page, "Script").fill(SCRIPT);
    await press(page, "See it without saving");
    await expect(page.locator("#as-asked")).toContainText("Not saved yet");
    await label(page, "Try an answer").fill("H, S");
    await press(page, "Check it");
    await expect(page.locator("#as-asked")).toContainText("Settled as 0: 2 out of place");
    await inspect(page, "edit-script", faults);
    await press(page, "Save");
  });

  await test.step("the other questions, a rating and the form are written", async () => {
    await write(page, "trace", {
      Prompt: "Which graphs have such an order?",
      "Reference answer": "Those with no cycle.",
      Options: "* Directed trees\n* Directed paths\nDirected cycles",
    });
    await write(page, "code", {
      Prompt: "Write `sinks(n, edges)`, which lists the vertices that no edge leaves.",
      "Reference answer": "```python\n" + CODE + "\n```",
      Checker: "tests",
      "Its settings": TESTS,
    });
    await write(page, "example", {
      Prompt: "Draw a graph with two such orders.",
      "Reference answer": "Two vertices and no edge.",
      "Drawn answers": "true",
    });
    await openEverything(page);
    await follow(page, "Add a rating or a free text");
    await fill(page, { Id: "sure", Prompt: "How sure are you?", Options: "Not at all\nFairly\nVery" });
    await press(page, "Save");
    await follow(page, "Edit form second");
    await press(page, "Remove this form");
    await press(page, "Remove it");
    await follow(page, "Edit form first");
    await fill(page, { "Question 5": "sure" });
    await press(page, "Save");
    await inspect(page, "scripted-design", faults);
    await grasp.run("study", "open", "order");
  });

  await test.step("a student answers on a phone, and adds a photo", async () => {
    const student = await visitor(PHONE);
    await consent(student, "/s/order");
    await giveBackground(student);
    await label(student, "Your answer").fill(chain(await student.getByRole("main").textContent()));
    await inspect(student, "graph-question", faults);
    const photo = await student.getByRole("main").screenshot();
    await press(student, "Continue");
    await ready(student);
    await student.getByLabel("Directed trees").check();
    await student.getByLabel("Directed paths").check();
    await expect(saved(student)).toBeVisible();
    await student.reload();
    await expect(student.getByRole("checkbox", { checked: true })).toHaveCount(2);
    await inspect(student, "choice-question", faults);
    await press(student, "Continue");
    await box(student).fill(CODE);
    await press(student, "Continue");
    await ready(student);
    await box(student).fill("It is in the photo.");
    const file = { name: "IMG_1.png", mimeType: "image/png", buffer: photo };
    await student.getByLabel("Add a photo or a sketch").setInputFiles(file);
    await expect(student.getByLabel("Picture 1 is saved")).toBeVisible();
    await expect(box(student)).toHaveValue("It is in the photo.");
    await inspect(student, "drawn-question", faults);
    await press(student, "Continue");
    await student.getByLabel("Very").check();
    await press(student, "Continue");
    await press(student, "Finish");
  });

  await test.step("a model answers, a grader sees the photo, and the table has both", async () => {
    model.solve = solve;
    await grasp.run("run", "order", "--model", "mock", "--sessions", "1", "--base-url", model.url);
    await startGrading(page, "order");
    expect(await gradeAll(page, faults)).toEqual([true]);
    const table = async (name) => JSON.parse(await grasp.run("export", "order", "--table", name, "--format", "json"));
    const means = async (population) =>
      (await table("levels")).filter((row) => row.population === population).map((row) => row.mean);
    await expect.poll(() => means("undergraduate")).toEqual([2, 2, 2, 2, 2, 2]);
    await expect.poll(() => means("mock")).toEqual([2, 0, 2, 0, 0, 1]);
    const answers = await table("answers");
    expect(answers.filter((row) => row.drawing_count > 0)).toHaveLength(1);
    expect((await table("unscored")).map((row) => row.chosen)).toEqual(["Very", "Fairly"]);
    await page.goto("/studies/order/results");
    await expect(page.getByRole("main")).toContainText("not blind for 1 answer with a drawing");
    await follow(page, "Questions");
    await inspect(page, "ratings", faults);
  });

  expect(faults).toEqual([]);
});

test("dijkstra's questions are accessible and fit a phone", async ({ grasp, visitor }) => {
  const faults = [];
  await grasp.run("study", "open", "dijkstra");
  const page = await visitor(PHONE);
  await consent(page, "/s/dijkstra");
  await page.getByLabel("Undergraduate").check();
  for (const position of [1, 2, 3, 4, 5]) {
    await press(page, "Continue");
    await inspect(page, `dijkstra-${position}`, faults);
  }
  expect(faults).toEqual([]);
});
