// Draws each element that has data-plot, in the colours of the theme. A report holds this script too.
const charts = (() => {
  const source = document.currentScript.dataset.plotly;
  let loading;

  // Plotly is large, so a page without a chart does without it.
  function library() {
    loading ??= window.Plotly ? Promise.resolve() : new Promise((onload, onerror) => {
      document.head.append(Object.assign(document.createElement("script"), { src: source, onload, onerror }));
    });
    return loading;
  }

  // A custom property reads back as it was written, and only a real one resolves light-dark().
  function colour(name) {
    const probe = document.body.appendChild(document.createElement("i"));
    probe.style.color = `var(--${name})`;
    const { color } = getComputedStyle(probe);
    probe.remove();
    return color;
  }

  function figure(element) {
    const plot = JSON.parse(element.dataset.plot);
    const strong = plot.traces.filter((trace) => !trace.meta.faint).length;
    const data = plot.traces.map((trace, index) => {
      const color = colour(trace.meta.faint ? (trace.type === "bar" ? "edge" : "faint") : `series${index + 1}`);
      const each = (whole, part) => trace.meta.partial.map((isPartial) => (isPartial ? part : whole));
      const shared = { ...trace, hovertemplate: "%{hovertext}" };
      if (trace.type === "bar") return { ...shared, marker: { color, pattern: { shape: each("", "/"), fgcolor: color, bgcolor: colour("card"), size: 5, solidity: 0.55 } } };
      const isShaded = strong === 1 && !trace.meta.faint && !trace.y.includes(null);
      return {
        ...shared,
        mode: "lines+markers",
        cliponaxis: false,
        marker: { color: each(color, colour("card")), size: each(trace.meta.marked ? 5 : 0, 7), opacity: 1, line: { color, width: 1.5 } },
        line: { color, width: trace.meta.faint ? 1.5 : 2.25, dash: trace.meta.faint ? "dot" : "solid" },
        ...(isShaded && { fill: "tozeroy", fillcolor: color.replace("rgb", "rgba").replace(")", ", 0.08)") }),
      };
    });
    const axis = { automargin: true, fixedrange: true, zeroline: false, ticklabelstandoff: 8 };
    const layout = {
      font: { family: getComputedStyle(element).fontFamily, size: 12, color: colour("muted") },
      paper_bgcolor: colour("card"),
      plot_bgcolor: colour("card"),
      margin: { t: 8, r: 16, b: 8, l: 8 },
      showlegend: data.length > 1,
      legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom" },
      hovermode: "x unified",
      hoverlabel: { bgcolor: colour("card"), bordercolor: colour("line"), font: { color: colour("text") } },
      barcornerradius: 3,
      xaxis: { ...axis, showgrid: false, spikethickness: -2, spikecolor: colour("faint"), ...plot.xaxis },
      yaxis: { ...axis, gridcolor: colour("line"), zeroline: true, zerolinecolor: colour("edge"), rangemode: "tozero", nticks: 6, ...plot.yaxis },
    };
    return { data, layout, title: plot.title, subtitle: plot.subtitle };
  }

  async function draw(root) {
    for (const element of root.querySelectorAll("[data-plot]")) {
      await library();
      const { data, layout } = figure(element);
      await Plotly.react(element, data, layout, { displayModeBar: false, responsive: true });
    }
  }

  // Away from its page, a picture needs to say what it shows.
  function download(element) {
    const { data, layout, title, subtitle } = figure(element);
    layout.title = { text: title, subtitle: { text: subtitle }, x: 0.03, y: 0.94, font: { color: colour("text") } };
    layout.margin = { t: 120, r: 32, b: 48, l: 56 };
    return Plotly.downloadImage({ data, layout }, { format: "png", width: 1100, height: 560, scale: 2, filename: "chart" });
  }

  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => draw(document));
  draw(document);
  return { library, draw, download };
})();
