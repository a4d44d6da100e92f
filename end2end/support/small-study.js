// A small study for the desk: one question on a scale and one on axes, answered by the mock model.

const STUDY = `name = "small"
title = "A small study"
consent = ""
default_forms = "all"
levels = [{ id = "1", name = "Execution" }, { id = "2", name = "Explanation" }]
tags = [{ id = "hedged", description = "" }, { id = "hallucinated", description = "" }]
forms = [{ id = "only", set = "all", questions = ["sum", "why"] }]
system_prompt = "Be brief."
questions = [
  { id = "sum", level = "1", rubric = "plain", prompt = "What is 1 + 1?", reference = "2" },
  { id = "why", level = "2", rubric = "explanation", prompt = "Why?", reference = "By counting." },
]
rubrics.plain.scale = [{ score = 0, label = "Wrong" }, { score = 1, label = "A slip" }, { score = 2, label = "Right" }]
rubrics.explanation.axes = [
  { id = "correctness", name = "Correctness", description = "", weight = "2/3" },
  { id = "audience", name = "Audience", description = "", weight = "2/3" },
  { id = "intuitiveness", name = "Intuitiveness", description = "", weight = "2/3" },
]`;

export const QUEUE = "/studies/small/grade/next";

/** Adds the study with the accounts ann, ben and lead. Each session is a population and its two answers. */
export async function smallStudy(grasp, model, sessions) {
  await grasp.run("study", "add", grasp.file("small.toml", STUDY));
  for (const [name, role] of Object.entries({ ann: "grader", ben: "grader", lead: "researcher" })) {
    await grasp.run("user", "add", name, "--role", role, "--study", "small");
  }
  model.repeats = true;
  for (const [population, ...replies] of sessions) {
    model.replies = replies;
    await grasp.run("run", "small", "--model", population, "--sessions", "1", "--base-url", model.url);
  }
}

export function changeRubric(grasp) {
  return grasp.run("study", "add", grasp.file("small.toml", STUDY.replace("A slip", "Nearly")), "--update");
}

/** These columns of each row of a table. */
export async function exported(grasp, table, ...columns) {
  const rows = JSON.parse(await grasp.run("export", "small", "--table", table, "--format", "json"));
  rows.sort((a, b) => (a.grade_id ?? 0) - (b.grade_id ?? 0));
  const rounded = (value) => (typeof value === "number" ? Number(value.toFixed(4)) : value);
  return rows.map((row) => columns.map((column) => rounded(row[column])));
}
