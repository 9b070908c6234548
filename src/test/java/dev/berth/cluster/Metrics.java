package dev.berth.cluster;

import static java.util.stream.Collectors.toMap;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One scrape in Prometheus's text format. */
public record Metrics(List<Sample> samples) {
  private static final Pattern SAMPLE = Pattern.compile("([\\w:]+)(?:\\{(.*)})? (\\S+).*");
  private static final Pattern LABEL = Pattern.compile("(\\w+)=\"((?:[^\"\\\\]|\\\\.)*)\"");

  public record Sample(String name, Map<String, String> labels, double value) {}

  /** Gauges are sampled, so a wait goes on past this: the series may be yet to come. */
  static final class MissingSeriesError extends AssertionError {
    MissingSeriesError(String series) {
      super("there is no series " + series);
    }
  }

  public static Metrics parse(String text) {
    return new Metrics(
        text.lines().map(SAMPLE::matcher).filter(Matcher::matches).map(Metrics::sample).toList());
  }

  /** The sum of the series that have these labels. Fails if there is none. */
  public double value(String name, String... labelsAndValues) {
    List<Sample> series = series(name, labelsAndValues);
    if (series.isEmpty()) {
      throw new MissingSeriesError(name + List.of(labelsAndValues));
    }
    return series.stream().mapToDouble(Sample::value).sum();
  }

  public List<Sample> series(String name, String... labelsAndValues) {
    return samples.stream()
        .filter(sample -> sample.name().equals(name) && has(sample, labelsAndValues))
        .toList();
  }

  private static boolean has(Sample sample, String[] labelsAndValues) {
    for (int i = 0; i < labelsAndValues.length; i += 2) {
      if (!labelsAndValues[i + 1].equals(sample.labels().get(labelsAndValues[i]))) {
        return false;
      }
    }
    return true;
  }

  private static Sample sample(Matcher line) {
    Map<String, String> labels =
        LABEL
            .matcher(Objects.toString(line.group(2), ""))
            .results()
            .collect(toMap(label -> label.group(1), label -> label.group(2)));
    double value = Double.parseDouble(line.group(3).replace("Inf", "Infinity"));
    return new Sample(line.group(1), labels, value);
  }
}
