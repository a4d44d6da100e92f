// A result that is asked for apart from the working: the student's control, and the grader's view of doubt.

import { expect, test } from "./support/fixtures.js";
import { ready, reopenElsewhere, saved, savedAnswers, withAndWithoutScripts } from "./support/devices.js";
import { inspect } from "./support/looks.js";
import {
  PHONE,
  box,
  consent,
  press,
  pressKeys,
  reachFirstQuestion,
  shownAnswer,
  signIn,
  startGrading,
} from "./support/people.js";

const study = (auditShare) => `name = "asked"
title = "Asked"
consent = ""
default_forms = "all"
system_prompt = "Be brief."
audit_share = ${auditShare}
levels = [{ id = "1", name = "Execution" }]
forms = [{ id = "only", set = "all", questions = ["sum", "network", "order"] }]
rubrics.plain.scale = [{ score = 0, label = "Wrong" }, { score = 1, label = "A slip" }, { score = 2, label = "Right" }]
rubrics.either.scale = [{ score = 0, label = "Wrong" }, { score = 2, label = "Right" }]

[[questions]]
id = "sum"
level = "1"
rubric = "either"
prompt = "What is 600 + 600?"
reference = "1200"
key = "1200"
checker = "number"
result = "number"

[[questions]]
id = "network"
level = "1"
rubric = "plain"
prompt = "Give a network with five vertices and a maximum flow of 6."
reference = "A chain of four edges with capacity 6."
checker = "flow-example"
params = { property = "max-flow-six" }
result = "edges"

[[questions]]
id = "order"
level = "1"
rubric = "either"
prompt = "Which gives back the newest item first?"
reference = "A stack"
key = "stack"
checker = "phrase"
result = "choice"
choices = ["stack", "queue"]`;

const CHAIN = "S -> A: 6\nA -> B: 6\nB -> C: 6\nC -> T: 6";
const result = (page) => page.getByLabel(/^Your (answer|graph)$/);

async function addStudy(grasp, auditShare = 0) {
  await grasp.run("study", "add", grasp.file("asked.toml", study(auditShare)));
  await grasp.run("study", "open", "asked");
}

withAndWithoutScripts((options) => {
  test("a student gives each kind of result, and all are settled", async ({ grasp, visitor }) => {
    await addStudy(grasp);
    const page = await visitor({ ...PHONE, ...options });
    await consent(page, "/s/asked");
    await box(page).fill("six and six, with the noughts put back");
    await result(page).fill("1,200");
    await press(page, "Continue");
    await press(page, "Back");
    await expect(box(page)).toHaveValue("six and six, with the noughts put back");
    await expect(result(page)).toHaveValue("1,200");
    await expect(page.getByText("Read as 1200.")).toBeVisible();
    await press(page, "Continue");
    await result(page).fill(CHAIN);
    await press(page, "Continue");
    await page.getByLabel("queue").check();
    await press(page, "Continue");

    expect((await savedAnswers(grasp, "asked"))[0]).toBe("six and six, with the noughts put back\n\nAnswer: 1,200");
    const scores = async () => {
      const rows = JSON.parse(await grasp.run("export", "asked", "--table", "answers", "--format", "json"));
      return rows.map((row) => row.score);
    };
    await expect.poll(scores, { timeout: 90_000 }).toEqual([2, 2, 0]);
  });
});

test("a student is told how the result is read while typing it", async ({ grasp, visitor }) => {
  await addStudy(grasp);
  const [page, faults] = [await visitor(), []];
  await consent(page, "/s/asked");
  await ready(page);
  await result(page).fill("12 or 13");
  await expect(page.getByText("Not read in that form")).toBeVisible();
  await result(page).fill("twelve hundred");
  await expect(page.getByText("Read as 1200.")).toBeVisible();
  await inspect(page, "result-number", faults);
  await press(page, "Continue");
  await ready(page);
  await result(page).fill(CHAIN);
  await expect(page.getByText("Read as 4 edges from source S to sink T.")).toBeVisible();
  await inspect(page, "result-edges", faults);
  await press(page, "Continue");
  await inspect(page, "result-choice", faults);
  expect(faults).toEqual([]);
});

test("the result is saved like the working, and reaches another device", async ({ visitor }) => {
  const page = await visitor();
  await reachFirstQuestion(page);
  await ready(page);
  await result(page).fill("3");
  await expect(saved(page)).toBeVisible();
  const elsewhere = await reopenElsewhere(page, visitor);
  await expect(result(elsewhere)).toHaveValue("3");
  await expect(box(elsewhere)).toHaveValue("");
});

test("a grader sees what was not read and accepts the hint, but gets none in an audit", async ({
  grasp,
  model,
  visitor,
}) => {
  await addStudy(grasp, 1);
  await grasp.run("user", "add", "ann", "--role", "grader", "--study", "asked");
  model.repeats = true;
  model.replies = ["Zorblat <b>says</b> so. The total is 1200.", `Answer: ${CHAIN}`, "Answer: stack"];
  await grasp.run("run", "asked", "--model", "mock", "--sessions", "1", "--base-url", model.url);
  const [page, faults] = [await visitor(), []];
  await signIn(page, "ann", "/");
  await startGrading(page, "asked");
  for (const audited of model.replies.slice(1)) {
    expect(await shownAnswer(page)).toBe(audited);
    await expect(page.getByRole("button", { name: "Accept the hint" })).toBeHidden();
    await expect(page.locator(".verbatim mark")).toHaveCount(0);
    expect(await pressKeys(page, "y")).toBe(audited);
    await pressKeys(page, "0");
  }
  expect(await shownAnswer(page)).toBe(model.replies[0]);
  await expect(page.locator(".verbatim mark")).toHaveText(["Zorblat <b>says"]);
  await inspect(page, "desk-doubt", faults);

  await pressKeys(page, "y");
  await expect(page.locator(".save-status")).toHaveText("Saved");
  const grades = JSON.parse(await grasp.run("export", "asked", "--table", "grades", "--format", "json"));
  expect(
    grades
      .filter((row) => row.source === "person")
      .map((row) => row.score)
      .sort(),
  ).toEqual([0, 0, 2]);
  expect(faults).toEqual([]);
});
