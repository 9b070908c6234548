package dev.berth.replay;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** A comparison as one HTML file, which loads nothing and runs no script. */
public final class Page {
  private static final String HEAD =
      """
      <!doctype html>
      <html lang="en">
      <meta charset="utf-8">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
      <style>
      :root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif; }
      body { max-width: 56rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
      h2 { margin: 2rem 0 0; font-size: 1.15rem; }
      h2 + p { margin: 0 0 .5rem; }
      .scroll { overflow-x: auto; }
      table { border-collapse: collapse; width: 100%; }
      th, td { padding: .3rem .5rem; text-align: right; border-bottom: 1px solid #8885; }
      tr > :first-child { text-align: left; }
      svg { width: 100%; font-size: 11px; }
      text { fill: currentColor; }
      rect { fill: var(--c); }
      polyline { fill: none; stroke: var(--c); stroke-width: 1.8; }
      .grid { stroke: #8885; }
      .key { margin-right: 1.2rem; padding-left: .4rem; border-left: .8rem solid var(--c); white-space: nowrap; }
      .s0 { --c: #0072b2; } .s1 { --c: #e69f00; } .s2 { --c: #009e73; }
      .s3 { --c: #cc79a7; } .s4 { --c: #d55e00; } .s5 { --c: #56b4e9; }
      </style>
      """;

  private record Value(String label, double amount, String text) {}

  private final Comparison comparison;
  private final List<Figures> results;
  private final StringBuilder html = new StringBuilder(HEAD);

  private Page(Comparison comparison) {
    this.comparison = comparison;
    results = comparison.results();
  }

  public static String of(Comparison comparison) {
    return new Page(comparison).write();
  }

  private String write() {
    element("title", "Berth: replay of " + comparison.trace());
    element("h1", "Replay of " + comparison.trace());
    element("p", comparison.headline());
    summary();
    section(
        "Utilization",
        "The share of "
            + comparison.resource()
            + " that running jobs use, work that is lost later included.");
    html.append(
        Plots.lines(
            "Utilization over time",
            results.stream().map(Figures::utilizationOverTime).toList(),
            comparison.spanSeconds()));
    bars(
        "Waiting time by queue",
        "The mean, with each wait after an eviction.",
        it -> it.queues().stream().map(queue -> waitBar(queue.name(), queue.waits())));
    bars(
        "Waiting time by job size",
        "The mean, by the " + comparison.resource() + " of the whole job.",
        it -> it.sizes().stream().map(size -> waitBar("up to " + size.upTo(), size.waits())));
    bars(
        "Time below the guarantee",
        "The share of the time in which a job waited that its queue's guarantee had room for.",
        it -> byQueue(it, Figures.OfQueue::belowGuarantee));
    bars(
        "Work lost to evictions",
        "Against the work that the queue finished.",
        it -> byQueue(it, Figures.OfQueue::lostWork));
    if (results.stream().anyMatch(it -> it.racksPerJob() != null)) {
      bars(
          "Racks a job",
          "The mean, in the run that finished.",
          it ->
              Stream.ofNullable(it.racksPerJob())
                  .map(racks -> new Value("jobs of several pods", racks, Words.racks(racks))));
    }
    element("h2", "What was assumed");
    html.append("<ul>");
    comparison.notes().forEach(note -> element("li", note));
    return html.append("</ul>\n</html>\n").toString();
  }

  private void summary() {
    html.append("<div class=\"scroll\"><table><tr>");
    Summary.COLUMNS.forEach(column -> element("th", column.heading()));
    for (Figures figures : results) {
      html.append("</tr><tr>");
      Summary.COLUMNS.forEach(column -> element("td", column.cell().apply(figures)));
    }
    html.append("</tr></table></div>\n");
  }

  /** Jobs that never ran have no wait, which must not pass for a short one. */
  private static Value waitBar(String label, Figures.Waits waits) {
    return new Value(
        label,
        waits.meanSeconds(),
        Words.meanWait(waits)
            + (waits.neverFinished() == 0 ? "" : " (" + waits.neverFinished() + " never ran)"));
  }

  private static Stream<Value> byQueue(Figures figures, ToDoubleFunction<Figures.OfQueue> share) {
    return figures.queues().stream()
        .map(
            queue ->
                new Value(
                    queue.name(),
                    share.applyAsDouble(queue),
                    Words.percent(share.applyAsDouble(queue))));
  }

  private void bars(String title, String meaning, Function<Figures, Stream<Value>> values) {
    Map<String, List<Plots.Bar>> groups = new LinkedHashMap<>();
    for (int i = 0; i < results.size(); i++) {
      for (Value value : values.apply(results.get(i)).toList()) {
        groups
            .computeIfAbsent(value.label(), label -> new ArrayList<>())
            .add(new Plots.Bar(i, results.get(i).name(), value.amount(), value.text()));
      }
    }
    section(title, meaning);
    html.append(Plots.bars(title, groups));
  }

  private void section(String title, String meaning) {
    element("h2", title);
    element("p", meaning);
    html.append("<p>");
    for (int i = 0; i < results.size(); i++) {
      html.append(
          "<span class=\"key s%s\">%s</span> "
              .formatted(i % Plots.COLORS, Plots.escape(results.get(i).name())));
    }
    html.append("</p>\n");
  }

  private void element(String tag, String text) {
    html.append("<" + tag + ">" + Plots.escape(text) + "</" + tag + ">\n");
  }
}
