// Elements, and the charts drawn as SVG. Text only ever enters the page as text nodes.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  element.append(...children.filter(Boolean));
  return element;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const byId = (id) => document.getElementById(id);
const countText = (count) => count.toLocaleString("en");

// Reads "inf" and estimates as well.
const numberOf = (text) => Number(String(text).replace("~", "").replace("inf", "Infinity"));

const PLOT = { left: 40, right: 354, top: 14, bottom: 160 };

const label = (x, y, anchor, text) => svg("text", { x, y, "text-anchor": anchor }, text);

function figure(title, caption, ...content) {
  const heading = html("figcaption", {}, html("b", {}, title), " " + caption);
  return html("figure", {}, heading, ...content);
}

function chart(title, caption, parts) {
  const size = { viewBox: "0 0 360 180", role: "img", "aria-label": title };
  return figure(title, caption, svg("svg", size, ...parts));
}

// Grid lines at powers of ten, and the function that places a value among them.
function logAxis(least, greatest, decadeText) {
  const low = Math.floor(Math.log10(least));
  const high = Math.max(Math.ceil(Math.log10(greatest)), low + 2);
  const yOfDecade = (decade) =>
    PLOT.bottom - ((decade - low) / (high - low)) * (PLOT.bottom - PLOT.top);
  const grid = [];
  for (let decade = high; decade >= low; decade -= Math.ceil((high - low) / 6)) {
    const y = yOfDecade(decade);
    grid.push(svg("line", { class: "grid", x1: PLOT.left, x2: PLOT.right, y1: y, y2: y }));
    grid.push(label(PLOT.left - 5, y + 4, "end", decadeText(decade)));
  }
  return { grid, yOf: (value) => yOfDecade(Math.min(Math.log10(value), high)) };
}

function bucketText(bucket) {
  if (bucket === 0) return "0";
  const prefix = ["", "k", "M", "G", "T", "P", "E"][Math.floor((bucket - 1) / 10)];
  return 2 ** ((bucket - 1) % 10) + prefix;
}

function bar(bucket, x, width, top, bottom, ...children) {
  const box = { x, width: width * 0.85, y: top, height: bottom - top };
  return svg("rect", { class: bucket ? "bar" : "equal", ...box }, ...children);
}

// `buckets` is the same for all rows, so that their bars line up.
function smallHistogram(counts, buckets) {
  const [width, height] = [110, 18];
  const peak = Math.max(...counts);
  // The root keeps a thin tail visible beside a tall peak.
  const top = (count) => height - Math.max(1.5, height * Math.sqrt(count / peak));
  const bars = counts.map(
    (count, k) => count && bar(k, (k * width) / buckets, width / buckets, top(count), height));
  const base = svg("line", { class: "grid", x2: width, y1: height, y2: height });
  return svg("svg", { width, height }, base, ...bars);
}

function histogramChart(counts, unit) {
  const buckets = Math.max(counts.length, 8);
  const width = (PLOT.right - PLOT.left) / buckets;
  const decadeText = (n) => (n < 0 ? "" : n < 4 ? String(10 ** n) : "1e" + n);
  const { grid, yOf } = logAxis(0.5, Math.max(...counts), decadeText);
  const parts = [...grid];
  for (let k = 0; k < buckets; ++k) {
    const x = PLOT.left + k * width;
    if (k % Math.ceil(buckets / 9) === 0)
      parts.push(label(x + width * 0.42, PLOT.bottom + 15, "middle", bucketText(k)));
    if (!counts[k]) continue;
    const range = k < 2 ? k : `${bucketText(k)} to under ${bucketText(k + 1)}`;
    const tip = svg("title", {}, `${range} ${unit}: ${countText(counts[k])}`);
    parts.push(bar(k, x, width, yOf(counts[k]), PLOT.bottom, tip));
  }
  return chart("Distances", `values by ${unit} apart`, parts);
}

function onsetMark(x, text) {
  const anchor = x > (PLOT.left + PLOT.right) / 2 ? "end" : "start";
  return [
    svg("line", { class: "onset", x1: x, x2: x, y1: PLOT.top - 2, y2: PLOT.bottom }),
    svg("text", { class: "alarm", x, y: 9, "text-anchor": anchor }, text),
  ];
}

function growthChart({ dimension, count, firstFailing, bins }, onset = "first fails") {
  const points = bins.map(([first, range, text, mismatched]) => (
    { first, range, text, mismatched, value: numberOf(text) }));
  const sizes = points.map((point) => point.value).filter((x) => x > 0 && x < Infinity);
  if (!sizes.length) sizes.push(1);
  const { grid, yOf } = logAxis(Math.min(...sizes), Math.max(...sizes), (n) => "1e" + n);
  const last = points.at(-1);
  const xOf = (index) =>
    PLOT.left + 4 + Math.min(index / (last.first || 1), 1) * (PLOT.right - PLOT.left - 8);

  let path = "";
  const dots = points.map((point, i) => {
    const [cx, cy] = [xOf(point.first), point.value > 0 ? yOf(point.value) : PLOT.bottom];
    if (point.value > 0) path += `${points[i - 1]?.value > 0 ? "L" : "M"}${cx} ${cy}`;
    const kind = point.mismatched ? "alarm" : point.value > 0 ? "dot" : "equal";
    const mismatches = point.mismatched ? `, ${countText(point.mismatched)} mismatched` : "";
    const tip = svg("title", {}, `${dimension} ${point.range}: ${point.text}${mismatches}`);
    const r = points.length > 60 && !point.mismatched ? 1.3 : 2.5;
    return svg("circle", { class: kind, cx, cy, r }, tip);
  });
  const parts = [
    ...grid,
    label(PLOT.left, PLOT.bottom + 15, "start", points[0].range),
    label(PLOT.right, PLOT.bottom + 15, "end", last.range),
    svg("path", { class: "curve", d: path }),
    ...dots,
  ];
  if (firstFailing !== null) parts.push(...onsetMark(xOf(firstFailing), onset));
  const binned = points.length < count ? ", the worst of each bin" : "";
  return chart("Growth", `rel-diff by ${dimension}${binned}`, parts);
}

function envelopeChart({ dimension, points }) {
  const sizes = points.flatMap((point) => [point.value, point.limit, ...(point.band ?? [])])
    .map(numberOf).filter((x) => x > 0 && x < Infinity);
  if (!sizes.length) sizes.push(1);
  const axis = logAxis(Math.min(...sizes), Math.max(...sizes), (n) => "1e" + n);
  const yOf = (value) => (numberOf(value) > 0 ? axis.yOf(numberOf(value)) : PLOT.bottom);
  const width = (PLOT.right - PLOT.left) / points.length;
  const xOf = (i) => PLOT.left + (i + 0.5) * width;
  // With a gap wherever a point has no value.
  const pathOf = (valueOf) => points.map((point, i) => {
    if (valueOf(point) === undefined) return "";
    const joined = i > 0 && valueOf(points[i - 1]) !== undefined;
    return `${joined ? "L" : "M"}${xOf(i)} ${yOf(valueOf(point))}`;
  }).join("");
  const edge = (side) =>
    points.flatMap((point, i) => (point.band ? [`${xOf(i)},${yOf(point.band[side])}`] : []));

  const shade = (point, i) => point.untested && svg("rect", {
    class: "untested", x: xOf(i - 0.5), width, y: PLOT.top, height: PLOT.bottom - PLOT.top });
  const dot = (point, i) => svg("circle", {
    class: point.outside ? "alarm" : "dot", cx: xOf(i), cy: yOf(point.value),
    r: points.length > 60 && !point.outside ? 1.3 : 2.5,
  }, svg("title", {}, `${dimension} ${point.at}: ${point.value}, ` +
    (point.untested && !point.outside ? "no longer tested" : `margin ${point.margin}`)));
  const first = points.findIndex((point) => point.outside);
  const shaded = points.some((point) => point.untested) ? "; grey is no longer tested" : "";
  return chart("Envelope",
    `rel-diff by ${dimension}, over the ensemble's band and the dashed limit${shaded}`, [
      ...points.map(shade),
      ...axis.grid,
      label(PLOT.left, PLOT.bottom + 15, "start", points[0].at),
      label(PLOT.right, PLOT.bottom + 15, "end", points.at(-1).at),
      svg("polygon", { class: "band", points: [...edge(1), ...edge(0).reverse()].join(" ") }),
      svg("path", { class: "limit", d: pathOf((point) => point.limit) }),
      svg("path", { class: "curve", d: pathOf((point) => point.value) }),
      ...points.map(dot),
      ...(first < 0 ? [] : onsetMark(xOf(first), "first outside")),
    ]);
}
