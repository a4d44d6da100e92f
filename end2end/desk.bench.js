// How long after a key the next answer is on screen, with 100,000 answers queued.

import { expect, test } from "./support/fixtures.js";
import { shownAnswer, signIn } from "./support/people.js";

const RESPONDENTS = 20_000;
const LEVELS = [1, 2, 3, 4, 5];
const KEYS = 300;
const PAUSE = 250;

/** From each key's own time stamp to the end of the first frame that shows another answer. */
function recordDelays() {
  const shown = () => document.querySelector("[data-answer]")?.dataset.answer;
  window.delays = [];
  const wait = (event) => {
    const before = shown();
    const check = () => {
      if ([before, undefined].includes(shown())) requestAnimationFrame(check);
      else setTimeout(() => window.delays.push(performance.now() - event.timeStamp));
    };
    requestAnimationFrame(check);
  };
  addEventListener("keydown", wait, true);
}

test("the next answer, with 100,000 queued", async ({ grasp, visitor }) => {
  test.setTimeout(1_200_000);
  const rows = Array.from({ length: RESPONDENTS }, (_, person) =>
    LEVELS.map((level) => `${person},simulated,${level},q${level},Why?,${`Simulated answer ${person}. `.repeat(20)}`),
  );
  const table = ["respondent,population,level,question,prompt,answer", ...rows.flat()].join("\n");
  await grasp.run("import", "big", grasp.file("big.csv", table), "--create");
  await grasp.run("user", "add", "ann", "--role", "grader", "--study", "big");

  const page = await visitor();
  await signIn(page, "ann", "/studies/big/grade/next");
  await shownAnswer(page);
  await expect(page.getByText("100000 answers left")).toBeVisible();
  const times = { sheet: [], save: [] };
  page.on("requestfinished", (request) => times[request.url().split("/").pop()]?.push(request.timing().responseEnd));
  await page.evaluate(recordDelays);
  for (let key = 0; key < KEYS; key += 1) {
    await page.waitForTimeout(PAUSE);
    await page.keyboard.press(String(key % 3));
  }
  await expect(page.locator(".save-status")).toHaveText("Saved");
  expect(await grasp.run("export", "big", "--table", "graders")).toContain(`ann,${KEYS},`);

  for (const [name, values] of Object.entries({
    "key to screen": await page.evaluate(() => window.delays),
    ...times,
  })) {
    values.sort((a, b) => a - b);
    const at = (share) => values[Math.ceil(share * values.length) - 1].toFixed(1);
    console.log(`${name}: median ${at(0.5)} ms, 95% ${at(0.95)} ms, worst ${at(1)} ms, of ${values.length}`);
  }
});
