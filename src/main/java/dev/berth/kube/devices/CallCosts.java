package dev.berth.kube.devices;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;

/** The steps of those functions whose work is more than a walk through their operands. */
final class CallCosts {
  private static final Pattern PRECISION = Pattern.compile("%\\.(\\d+)");

  private static final Map<String, ToLongFunction<List<Object>>> COSTS =
      Map.ofEntries(
          Map.entry("contains", CallCosts::search),
          Map.entry("indexOf", CallCosts::search),
          Map.entry("lastIndexOf", CallCosts::search),
          Map.entry("split", all -> search(all) + lengthOf(all.get(0))),
          Map.entry("replace", all -> search(all) + product(all.get(0), all.get(2))),
          Map.entry("join", all -> all.size() < 2 ? 0 : product(all.get(0), all.get(1))),
          Map.entry("format", CallCosts::format),
          Map.entry("matches", all -> regex(all, 1)),
          Map.entry("find", all -> regex(all, 1)),
          Map.entry("findAll", all -> regex(all, 1 + lengthOf(all.get(0)) / 4)),
          Map.entry("lists.range", all -> all.get(0) instanceof Long n ? Math.max(0, n) : 0),
          Map.entry("distinct", all -> pairs(all.get(0), all.get(0))),
          Map.entry("sets.contains", all -> pairs(all.get(0), all.get(1))),
          Map.entry("sets.intersects", all -> pairs(all.get(0), all.get(1))),
          Map.entry("sets.equivalent", all -> 2 * pairs(all.get(0), all.get(1))),
          Map.entry("quantity", CallCosts::parsing),
          Map.entry("isQuantity", CallCosts::parsing),
          Map.entry("semver", CallCosts::parsing),
          Map.entry("isSemver", CallCosts::parsing),
          Map.entry("timestamp", CallCosts::parsing),
          Map.entry("duration", CallCosts::parsing));

  private CallCosts() {}

  static boolean isCostly(String function) {
    return COSTS.containsKey(function);
  }

  /** {@code operands} has the receiver first. They can be of any type. */
  static long of(String function, List<Object> operands) {
    return COSTS.getOrDefault(function, unused -> 0).applyAsLong(operands);
  }

  private static long lengthOf(Object value) {
    return value instanceof String text
        ? text.length()
        : value instanceof Collection<?> items ? items.size() : 0;
  }

  private static long search(List<Object> operands) {
    return product(operands.get(0), operands.get(1)) / 4;
  }

  private static long product(Object first, Object second) {
    return (1 + lengthOf(first)) * lengthOf(second) / 16;
  }

  private static long pairs(Object first, Object second) {
    return Meter.sizeOf(first) * lengthOf(second);
  }

  private static long parsing(List<Object> operands) {
    return 10 + lengthOf(operands.get(0));
  }

  private static long format(List<Object> operands) {
    return 10 * (lengthOf(operands.get(0)) + Meter.sizeOf(operands.get(1)))
        + PRECISION
            .matcher(operands.get(0) instanceof String text ? text : "")
            .results()
            .mapToLong(precision -> Regexes.numberOf(precision.group(1)))
            .sum();
  }

  private static long regex(List<Object> operands, long scans) {
    return operands.get(1) instanceof String pattern
        ? Regexes.toCompile(pattern)
            + Regexes.toScan(Regexes.sizeOf(pattern), lengthOf(operands.get(0)) * scans)
        : 0;
  }
}
