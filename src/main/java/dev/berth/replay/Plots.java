package dev.berth.replay;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Plots as inline SVG. The series of a configuration has the class {@code s} and its number. */
final class Plots {
  static final int COLORS = 6;

  private static final int WIDTH = 760;
  private static final int LABELS = 190;
  private static final int VALUES = 150;
  private static final int BAR = 14;
  private static final int HEIGHT = 220;
  private static final int MARGIN = 44;
  private static final int LONGEST_LABEL = 26;

  /** One value of one configuration. */
  record Bar(int series, String owner, double value, String text) {}

  private Plots() {}

  static String escape(String text) {
    return text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;");
  }

  /** Groups of horizontal bars, each with its value beside it. */
  static String bars(String title, Map<String, List<Bar>> groups) {
    double largest =
        groups.values().stream().flatMap(List::stream).mapToDouble(Bar::value).max().orElse(0);
    StringBuilder svg = new StringBuilder();
    int y = 0;
    for (Map.Entry<String, List<Bar>> group : groups.entrySet()) {
      String label = group.getKey();
      svg.append(
          text(
              LABELS - 8,
              y + BAR * group.getValue().size() / 2 + 4,
              "end",
              label.length() > LONGEST_LABEL
                  ? label.substring(0, LONGEST_LABEL - 3) + "..."
                  : label));
      for (Bar bar : group.getValue()) {
        int width =
            1 + (largest == 0 ? 0 : (int) (bar.value() / largest * (WIDTH - LABELS - VALUES)));
        svg.append(
            "<rect class=\"s%s\" x=\"%s\" y=\"%s\" width=\"%s\" height=\"%s\"><title>%s</title></rect>"
                .formatted(
                    bar.series() % COLORS,
                    LABELS,
                    y,
                    width,
                    BAR - 2,
                    escape(label + ", " + bar.owner())));
        svg.append(text(LABELS + width + 6, y + BAR - 3, "start", bar.text()));
        y += BAR;
      }
      y += BAR / 2;
    }
    return picture(title, y, svg);
  }

  /** A line for each series of shares, over equal periods of the span. */
  static String lines(String title, List<List<Double>> series, long spanSeconds) {
    int top = 10;
    int width = WIDTH - 2 * MARGIN;
    StringBuilder svg = new StringBuilder();
    for (int quarter = 0; quarter <= 4; quarter++) {
      int y = top + HEIGHT - HEIGHT * quarter / 4;
      svg.append("<path class=\"grid\" d=\"M%s %sh%s\"/>".formatted(MARGIN, y, width));
      svg.append(text(MARGIN - 6, y + 4, "end", 25 * quarter + "%"));
      svg.append(
          text(
              MARGIN + width * quarter / 4,
              top + HEIGHT + 18,
              "middle",
              Words.time((double) spanSeconds * quarter / 4)));
    }
    for (int i = 0; i < series.size(); i++) {
      List<Double> shares = series.get(i);
      String points =
          IntStream.range(0, shares.size())
              .mapToObj(
                  period ->
                      Words.decimal(MARGIN + width * (period + 0.5) / shares.size(), 1)
                          + ","
                          + Words.decimal(top + HEIGHT * (1 - shares.get(period)), 1))
              .collect(Collectors.joining(" "));
      svg.append("<polyline class=\"s%s\" points=\"%s\"/>".formatted(i % COLORS, points));
    }
    return picture(title, top + HEIGHT + 26, svg);
  }

  private static String text(int x, int y, String anchor, String text) {
    return "<text x=\"%s\" y=\"%s\" text-anchor=\"%s\">%s</text>"
        .formatted(x, y, anchor, escape(text));
  }

  private static String picture(String title, int height, CharSequence content) {
    return "<svg role=\"img\" aria-label=\"%s\" viewBox=\"0 0 %s %s\">%s</svg>"
        .formatted(escape(title), WIDTH, height, content);
  }
}
