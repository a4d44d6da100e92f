const fs = require("fs");
const util = require("util");
const vm = require("vm");

const job = JSON.parse(fs.readFileSync(0, "utf8"));

// Written at once, so that nothing is lost when the run is cut short.
function write(text) {
  let rest = Buffer.from(String(text));
  while (rest.length > 0) {
    try {
      rest = rest.subarray(fs.writeSync(1, rest));
    } catch (error) {
      if (error.code !== "EAGAIN") throw error;
    }
  }
}

function report(text) {
  write(`\n${job.mark} ${text.slice(0, 100000).replace(/\n/g, " ")}\n`);
}

function stop(text) {
  report(text);
  process.exit(0);
}

function describe(error) {
  if (error && error.code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return "time";
  if (/call stack size/.test(error)) return "recursion";
  if (/allocation failed|Invalid (array|string) length/.test(error)) return "memory";
  return `error ${error}`;
}

// A timeout counts only if the processor was at work, since a busy machine also causes them.
function timed(source, context) {
  const start = process.cpuUsage();
  for (;;) {
    try {
      return vm.runInContext(source, context, { timeout: 1000 });
    } catch (error) {
      if (describe(error) !== "time" || process.cpuUsage(start).user > 300000) throw error;
    }
  }
}

// The usual ways to read input, each answered from `text`. `deliver` fires their events.
function surroundings(text) {
  const lines = text.split("\n").slice(0, -1);
  const handlers = {};
  const fire = (event, value) => handlers[event] && handlers[event](value);
  const stream = {
    on: (event, handler) => ((handlers[event] = handler), stream),
    question: (_, handler) => lines.length > 0 && handler(lines.shift()),
    close() {},
    resume() {},
    setEncoding() {},
  };
  const modules = { fs: { readFileSync: () => text }, readline: { createInterface: () => stream } };
  const log = (...values) => write(`${util.format(...values)}\n`);
  return {
    console: { log, info: log, error() {}, warn() {}, assert() {} },
    alert: log,
    prompt: () => lines.shift(),
    process: { stdin: stream, stdout: { write }, argv: [], exit() {} },
    require: (name) => modules[name.replace("node:", "")] || require(name),
    module: { exports: {} },
    exports: {},
    deliver() {
      fire("data", text);
      lines.splice(0).forEach((line) => fire("line", line));
      fire("end");
      fire("close");
    },
  };
}

function tryScript(script) {
  const context = vm.createContext();
  for (const numbers of job.inputs) {
    Object.assign(context, surroundings(`${numbers.join(job.separator)}\n`));
    timed(`(() => {${script}\n})(); deliver()`, context);
    report("printed");
  }
}

function plain(_, value) {
  if (util.types.isMap(value)) return Object.fromEntries(value);
  if (util.types.isSet(value) || util.types.isTypedArray(value)) return [...value];
  if (value === Infinity || value === -Infinity) return value > 0 ? "∞" : "-∞";
  return typeof value === "bigint" ? Number(value) : value;
}

function tryFunction(script) {
  const context = vm.createContext(surroundings(""));
  let excess;
  try {
    vm.runInContext(script, context, { timeout: 2000 });
  } catch (error) {
    // An example call that fails says nothing about the function.
    excess = ["time", "memory"].find((word) => word === describe(error));
  }
  for (const numbers of job.inputs) {
    if (job.isTyped) {
      // One that gives nothing is taken to change its first argument.
      const call = `(given => [${job.entry}(...given), given[0]].find((value) => value !== undefined))`;
      report(`value ${JSON.stringify(timed(`${call}(${JSON.stringify(numbers)})`, context), plain)}`);
      continue;
    }
    const list = numbers.map((number) => number + (job.takesBigIntegers ? "n" : ""));
    const value = timed(`${job.entry}(${list})`, context);
    report(`value ${typeof value === "bigint" ? value : util.inspect(value)}`);
  }
  if (excess) stop(excess);
}

const script = job.source.replace(/^ *export +(default +)?/gm, "");
try {
  new vm.Script(script);
} catch (error) {
  stop(`syntax ${error.message}`);
}
try {
  (job.entry ? tryFunction : tryScript)(script);
} catch (error) {
  stop(describe(error));
}
process.exit(0);
