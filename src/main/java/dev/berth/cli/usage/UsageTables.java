package dev.berth.cli.usage;

import dev.berth.cli.text.Table;
import dev.berth.cli.text.Text;
import dev.berth.core.model.Resources;
import dev.berth.web.wire.UsageAnswer;
import dev.berth.web.wire.UsageAnswer.UsageGap;
import dev.berth.web.wire.UsageAnswer.UsageHours;
import dev.berth.web.wire.UsageAnswer.UsageOfResource;
import dev.berth.web.wire.UsageAnswer.UsageRow;
import java.io.PrintWriter;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The period, its gaps, and a table for each resource.
 *
 * @param wide whether to list every gap
 */
public record UsageTables(boolean wide, PrintWriter out) {
  private static final int MOST_GAPS = 3;

  private record Line(String label, UsageHours hours) {}

  public static boolean hasMeasuredTime(UsageAnswer answer) {
    return !answer.gaps().contains(new UsageGap(answer.since(), answer.until()));
  }

  public void print(UsageAnswer answer) {
    say(
        "From %s to %s%s."
            .formatted(
                answer.since(),
                answer.until(),
                answer.widened() ? ", widened to whole hours or days" : ""));
    if (!hasMeasuredTime(answer) && answer.resources().isEmpty()) {
      say("Nothing was measured in this period.");
    } else if (!answer.gaps().isEmpty()) {
      printGaps(answer.gaps());
    }
    answer.resources().stream()
        .filter(
            it -> wide || answer.resources().size() == 1 || !it.resource().equals(Resources.PODS))
        .forEach(resource -> print(resource, answer.by()));
  }

  private void printGaps(List<UsageGap> gaps) {
    Duration all = gaps.stream().map(UsageTables::lengthOf).reduce(Duration.ZERO, Duration::plus);
    say("Not measured for %s, so the figures may be too low:".formatted(length(all)));
    List<UsageGap> shown =
        gaps.stream()
            .sorted(Comparator.comparing(UsageTables::lengthOf).reversed())
            .limit(wide ? gaps.size() : MOST_GAPS)
            .sorted(Comparator.comparing(UsageGap::since))
            .toList();
    shown.forEach(gap -> say("  %s to %s".formatted(gap.since(), gap.until())));
    if (shown.size() < gaps.size()) {
      say("  and %d shorter, which -o wide lists".formatted(gaps.size() - shown.size()));
    }
  }

  private void print(UsageOfResource resource, String by) {
    UsageHours total = resource.total();
    Map<String, String> indents = new HashMap<>();
    List<Line> lines = new ArrayList<>();
    for (UsageRow row : resource.rows()) {
      String indent = indents.getOrDefault(row.parent(), "");
      indents.put(row.name(), indent + "  ");
      lines.add(new Line(indent + row.name(), row.hours()));
    }
    if (lines.size() > 1) {
      lines.add(new Line("TOTAL", total));
    }
    say("");
    say("%s, in %s".formatted(resource.resource(), resource.unit()));
    new Table<Line>()
        .column(by.toUpperCase(Locale.ROOT), Line::label)
        .column("USED", it -> figure(it.hours().used()))
        .column("SHARE", it -> share(it.hours().used(), total.used()))
        .column("ENTITLED", it -> figure(it.hours().entitled()))
        .column("BORROWED", it -> figure(it.hours().borrowed()))
        .columnIf(total.guaranteed() != null, "GUARANTEED", it -> figure(it.hours().guaranteed()))
        .columnIf(total.lent() != null, "LENT", it -> figure(it.hours().lent()))
        .column("LOST", it -> figure(it.hours().lost()))
        .column("WAITED", it -> figure(it.hours().waited()))
        .print(lines, out);
  }

  /** Three digits or more, and a little is never shown as nothing. */
  private static String figure(@Nullable Double hours) {
    if (hours == null) {
      return "";
    }
    if (hours > 0 && hours < 0.005) {
      return "<0.01";
    }
    int decimals = hours >= 100 ? 0 : hours >= 10 ? 1 : 2;
    return BigDecimal.valueOf(hours)
        .setScale(decimals, RoundingMode.HALF_UP)
        .stripTrailingZeros()
        .toPlainString();
  }

  private static String share(double part, double whole) {
    if (whole <= 0) {
      return "";
    }
    long percent = Math.round(100 * part / whole);
    return percent == 0 && part > 0 ? "<1%" : percent + "%";
  }

  private static Duration lengthOf(UsageGap gap) {
    return Duration.between(Instant.parse(gap.since()), Instant.parse(gap.until()));
  }

  /** In its two largest units, as in {@code 6d23h}. */
  private static String length(Duration time) {
    String all =
        "%dd%dh%dm%ds"
            .formatted(
                time.toDays(), time.toHoursPart(), time.toMinutesPart(), time.toSecondsPart());
    return all.replaceFirst("^(?:0[dhm])*(\\d+\\D)(?:0\\D|(\\d+\\D))?.*", "$1$2");
  }

  private void say(String line) {
    out.println(Text.printable(line));
  }
}
