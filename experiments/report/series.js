// From records to the points of a chart: which runs are repeats of each other, and what to call them.

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

const incidental = new Set([
  "seed",
  "split-seed",
  "json",
  "progress",
  "config",
  "record",
  "profile",
  "replay",
  "output",
  "save",
  "trace",
  "checkpoint",
  "checkpoint-every",
  "time-limit",
]);
// These change how long a run takes, but not its answer.
const layoutOptions = new Set(["threads", "partitioner", "node-cost"]);

const optionsOf = record =>
  Object.fromEntries(Object.entries(record.options).filter(([name]) => !incidental.has(name)));
const spelt = (options, names = Object.keys(options)) =>
  names
    .filter(name => options[name] != null)
    .map(name => `${name}=${options[name]}`)
    .join(" ");

// The generator's name and parameters, or null for a file.
function generatorOf(graph) {
  const [, name, list] = /^([a-z0-9-]+):((?:[\w-]+=[^,]*,?\s*)+)$/.exec(graph) ?? [];
  return name ? {name, parameters: Object.fromEntries(list.split(",").map(item => item.trim().split("=")))} : null;
}

// Returns the generator parameters of each of `records`. An edge density that follows the size, such as
// p = 8 / n, is replaced by the mean degree, so that those graphs are one family.
function listGraphParameters(records) {
  const generators = records.map(record => generatorOf(inputOf(record)));
  const parameters = generators.map(generator => generator?.parameters ?? {});
  const name = generators[0]?.name;
  if (name !== "gnp" && name !== "gnm") return parameters;
  const byDegree = parameters.map(({p, m, ...others}) => ({
    ...others,
    degree: Number((name === "gnp" ? p * others.n : (2 * m) / others.n).toPrecision(3)),
  }));
  const countValues = (rows, key) => distinct(rows.map(row => row[key])).length;
  return countValues(byDegree, "degree") < countValues(parameters, name === "gnp" ? "p" : "m") ? byDegree : parameters;
}

// Returns the names among a generator's `parameters` that set the node count: the usual ones if any of them
// varies, and otherwise all.
function findSizeParameters(parameters) {
  const varying = ["n", "rows", "cols", "scale", "cliques"].filter(name => isVarying(parameters, name));
  return new Set(varying.length ? varying : columnsOf(parameters));
}

const isVarying = (rows, name) => rows.some(row => row[name] !== rows[0][name]);

// Sets each run's `series` to its `program`, with those `options` in which the program's runs differ. The
// `sizeOptions` vary along a series, so they count only if they differ at one `x`.
function nameSeries(runs, ignored = layoutOptions, sizeOptions = new Set()) {
  for (const programRuns of groupBy(runs, run => run.program).values()) {
    const allOptions = programRuns.map(run => run.options);
    const optionsByX = [...groupBy(programRuns, run => run.x).values()].map(group => group.map(run => run.options));
    const names = columnsOf(allOptions).filter(
      name =>
        !ignored.has(name) && (sizeOptions.has(name) ? optionsByX : [allOptions]).some(rows => isVarying(rows, name)),
    );
    for (const run of programRuns) run.series = `${run.program} ${spelt(run.options, names)}`.trim();
  }
  return runs;
}

// One point for each series and x: the median of its samples, in a band from their least to their greatest.
// A point is hollow if any sample has a `failureCount`.
function withSpread(samples) {
  const hasFailures = samples.some(sample => sample.failureCount > 0);
  return [
    ...groupBy(
      samples.filter(sample => Number.isFinite(sample.y)),
      sample => `${sample.x} ${sample.series}`,
    ).values(),
  ].map(group => {
    const values = group.map(sample => sample.y).sort((a, b) => a - b);
    const y = (values[(values.length - 1) >> 1] + values[values.length >> 1]) / 2;
    const [low, high] = [values[0], values.at(-1)];
    const {series, x, dashed} = group[0];
    const failed = group.reduce((sum, sample) => sum + (sample.failureCount ?? 0), 0);
    const details = {least: low, most: high, runs: values.length, ...(hasFailures && {failed})};
    return {series, x, dashed, y, low, high, hollow: failed > 0, details};
  });
}
