// Vega specifications. Names from records are data in them, never part of an expression.

const palette = [
  "#0072b2",
  "#e69f00",
  "#009e73",
  "#d55e00",
  "#8e5ea2",
  "#56b4e9",
  "#cc79a7",
  "#8c6d31",
  "#44505c",
  "#a6ba2b",
];
const paletteFor = count => (count <= palette.length ? palette : {scheme: "tableau20"});

const chartStyle = {
  background: "white",
  padding: 6,
  axis: {
    labelFontSize: 12,
    titleFontSize: 13,
    titleFontWeight: "normal",
    titlePadding: 8,
    gridColor: "#eceef1",
    domainColor: "#9aa3ad",
    tickColor: "#9aa3ad",
    labelOverlap: true,
    labelSeparation: 6,
  },
  legend: {labelFontSize: 12, titleFontSize: 12, labelLimit: 420},
};

const scaled = (scale, field) => ({scale, field});
// A channel that is a plain number or text is a constant.
function mark(type, data, channels) {
  const entries = Object.entries(channels).map(([name, value]) => [name, value instanceof Object ? value : {value}]);
  return {type, name: `${data}_${type}`, from: {data}, encode: {update: Object.fromEntries(entries)}};
}

const tipOf = row =>
  Object.entries(row)
    .map(([name, value]) => `${spaced(name)}: ${readable(value)}`)
    .join("\n");

function logTicks(least, most, base) {
  const first = Math.floor(Math.log(least) / Math.log(base));
  const powers = Array.from({length: 64}, (_, i) => base ** (first + i));
  const steps = base === 10 && most < 100 * least ? [1, 2, 5] : [1];
  const ticks = powers.flatMap(power => steps.map(step => step * power)).filter(tick => tick >= least && tick <= most);
  return ticks.filter((_, i) => i % Math.ceil(ticks.length / 9) === 0);
}

// The scale and axis for `values`: logarithmic with `log` (2 or 10), if all are positive and they span
// enough.
function axisFor(name, title, values, log) {
  const least = values.reduce((a, b) => Math.min(a, b), Infinity);
  const most = values.reduce((a, b) => Math.max(a, b), -Infinity);
  const isLog = log && least > 0 && most >= (log === 2 || name === "x" ? 4 : 30) * least;
  const scale = {
    name,
    type: isLog ? "log" : "linear",
    range: name === "x" ? "width" : "height",
    padding: 8,
    domain: [isLog || name === "x" ? least : Math.min(0, least), most || 1],
    zero: false,
  };
  const axis = {
    scale: name,
    orient: name === "x" ? "bottom" : "left",
    title: spaced(title),
    grid: true,
    tickMinStep: most > 1 && values.every(Number.isInteger) ? 1 : undefined,
    encode: {labels: {update: {text: {signal: "format(datum.value, datum.value >= 1e4 ? '~s' : ',.4~g')"}}}},
  };
  if (isLog) axis.values = logTicks(least, most, log);
  if (name === "x" && distinct(values).length <= 4) axis.values = distinct(values);
  axis.tickCount = axis.values?.length ?? 6;
  return {scale, axis};
}

// `points` have `series`, `x` and `y`, and may have a band from `low` to `high`, or be `dashed` or `hollow`.
// A series that is `faint` is a guide rather than a result.
function lineChart(points, {x, y, logX, logY, dots = true}) {
  points = points
    .filter(point => Number.isFinite(point.x) && Number.isFinite(point.y))
    .sort((a, b) => collator.compare(a.series, b.series) || a.x - b.x);
  const rows = points.map(point => ({series: point.series, [x]: point.x, [y]: point.y, ...point.details}));
  const values = points.map((point, i) => ({low: point.y, high: point.y, ...point, tip: tipOf(rows[i])}));
  const firsts = [...groupBy(points, point => point.series).values()]
    .map(group => group[0])
    .sort((a, b) => !!a.faint - !!b.faint);
  const domain = firsts.map(point => point.series);
  const hues = distinct(firsts.map(point => point.hue ?? point.series));
  const hueOf = point => hues.indexOf(point.hue ?? point.series);
  const colourOf = point => (point.faint ? "#b6bdc6" : palette[hueOf(point) % palette.length]);
  const dashOf = point => (point.dashed ? [6, 4] : hueOf(point) >= palette.length ? [2, 2] : [1, 0]);
  const xs = values.map(point => point.x);
  const ys = values.flatMap(point => [point.low, point.high]);
  const axes = [axisFor("x", x, xs, logX), axisFor("y", y, ys, logY)];
  const colour = scaled("colour", "series");
  const place = {x: scaled("x", "x"), y: scaled("y", "y")};
  const spread = {x: place.x, y: scaled("y", "low"), y2: scaled("y", "high")};
  const lines = [
    mark("area", "series", {...spread, fill: colour, fillOpacity: 0.16}),
    mark("line", "series", {...place, stroke: colour, strokeDash: scaled("dash", "series"), strokeWidth: 2}),
  ];
  return {
    rows,
    spec: {
      width: 500,
      height: 300,
      data: [
        {name: "points", values},
        {name: "dots", values: dots ? values.filter(point => !point.faint).map(point => ({...point})) : []},
      ],
      scales: [
        ...axes.map(axis => axis.scale),
        {name: "colour", type: "ordinal", domain, range: firsts.map(colourOf)},
        {name: "dash", type: "ordinal", domain, range: firsts.map(dashOf)},
      ],
      axes: axes.map(axis => axis.axis),
      legends: [
        {
          stroke: "colour",
          strokeDash: "dash",
          symbolType: "stroke",
          symbolSize: 500,
          symbolStrokeWidth: 2.5,
          orient: "bottom",
          direction: "vertical",
          rowPadding: 0,
          clipHeight: 16,
          columnPadding: 16,
          symbolLimit: 40,
          columns: Math.max(1, Math.min(4, Math.floor(72 / (6 + Math.max(...domain.map(name => name.length)))))),
        },
      ],
      marks: [
        {type: "group", from: {facet: {name: "series", data: "points", groupby: "series"}}, marks: lines},
        mark("rule", "dots", {...spread, stroke: colour}),
        mark("symbol", "dots", {
          ...place,
          size: {signal: "datum.dashed ? 40 : 70"},
          stroke: colour,
          strokeWidth: 1.5,
          tooltip: {field: "tip"},
          shape: {signal: "datum.dashed ? 'diamond' : 'circle'"},
          fill: [{test: "datum.hollow", value: "white"}, colour],
        }),
      ],
    },
  };
}

// Each of `rows` is a piece of the bar of its `layout`, with a `phase` and the size `value`.
function stackedBars(rows, value, title) {
  const layouts = distinct(rows.map(row => row.layout));
  const phases = ["load", "partition", "compute", "pack", "wait", "halo", "allreduce"];
  const colours = ["#b6bdc6", "#6b7785", "#0072b2", "#009e73", "#e69f00", "#e69f00", "#d55e00"];
  const domain = phases.filter(phase => rows.some(row => row.phase === phase));
  const values = rows.map(row => ({...row, order: phases.indexOf(row.phase), tip: tipOf(row)}));
  return {
    rows,
    spec: {
      width: 440,
      height: Math.max(240, 26 * layouts.length),
      data: [
        {
          name: "pieces",
          values,
          transform: [{type: "stack", groupby: ["layout"], field: value, sort: {field: "order"}}],
        },
      ],
      scales: [
        {name: "x", range: "width", domain: {data: "pieces", field: "y1"}},
        {name: "y", type: "band", range: "height", domain: layouts, padding: layouts.length < 4 ? 0.5 : 0.25},
        {name: "colour", type: "ordinal", domain, range: domain.map(phase => colours[phases.indexOf(phase)])},
      ],
      axes: [
        {scale: "x", orient: "bottom", title, grid: true, tickCount: 6},
        {scale: "y", orient: "left", ticks: false, labelPadding: 6},
      ],
      legends: [{fill: "colour", orient: "bottom", direction: "horizontal", symbolType: "square"}],
      marks: [
        mark("rect", "pieces", {
          x: scaled("x", "y0"),
          x2: scaled("x", "y1"),
          y: scaled("y", "layout"),
          height: {scale: "y", band: 1},
          fill: scaled("colour", "phase"),
          tooltip: {field: "tip"},
        }),
      ],
    },
  };
}

function trafficMatrix({matrix, ranks_per_row: group}) {
  const rows = matrix.flatMap((row, from) =>
    row.map((bytes, to) => ({sender: from * group, receiver: to * group, bytes})),
  );
  const domain = matrix.map((_, place) => place * group);
  const suffix = group > 1 ? `s, in groups of ${group}` : "";
  const values = rows.map(row => ({...row, tip: tipOf(row)}));
  const cell = {x: scaled("x", "receiver"), y: scaled("y", "sender")};
  const most = Math.max(1, ...rows.map(row => row.bytes));
  const figures = mark("text", "cells", {
    x: {...cell.x, band: 0.5},
    y: {...cell.y, band: 0.5},
    align: "center",
    baseline: "middle",
    text: {signal: "datum.bytes ? format(datum.bytes, '.3~s') : ''"},
    fill: {signal: "datum.bytes > most / 2 ? 'white' : 'black'"},
  });
  return {
    rows,
    spec: {
      width: 280,
      height: 280,
      signals: [{name: "most", value: most}],
      data: [{name: "cells", values}],
      scales: [
        {name: "x", type: "band", range: "width", domain, paddingInner: 0.04},
        {name: "y", type: "band", range: "height", domain, paddingInner: 0.04},
        {name: "colour", domain: [0, most], range: {scheme: "blues"}},
      ],
      axes: [
        {scale: "x", orient: "bottom", title: `receiving rank${suffix}`},
        {scale: "y", orient: "left", title: `sending rank${suffix}`},
      ],
      legends: [
        {fill: "colour", title: "bytes", encode: {labels: {update: {text: {signal: "format(datum.value, '~s')"}}}}},
      ],
      marks: [
        mark("rect", "cells", {
          ...cell,
          width: {scale: "x", band: 1},
          height: {scale: "y", band: 1},
          tooltip: {field: "tip"},
          fill: [{test: "datum.bytes == 0", value: "#f5f6f8"}, scaled("colour", "bytes")],
        }),
        ...(matrix.length <= 6 ? [figures] : []),
      ],
    },
  };
}
