package dev.berth.kube.devices;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import dev.berth.kube.devices.Overloads.Typed;
import dev.cel.common.types.CelType;
import dev.cel.common.types.ListType;
import dev.cel.common.types.OpaqueType;
import dev.cel.common.types.SimpleType;
import dev.cel.common.types.TypeParamType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What Kubernetes adds to CEL for quantities, semantic versions, lists and regular expressions. */
final class KubernetesFunctions {
  static final Typed<Amount> QUANTITY =
      new Typed<>(OpaqueType.create("kubernetes.Quantity"), Amount.class);

  private static final Typed<Semver> SEMVER =
      new Typed<>(OpaqueType.create("kubernetes.Semver"), Semver.class);
  private static final Typed<String> STRING = new Typed<>(SimpleType.STRING, String.class);
  private static final Typed<Boolean> BOOL = new Typed<>(SimpleType.BOOL, Boolean.class);
  private static final Typed<Long> INT = new Typed<>(SimpleType.INT, Long.class);
  private static final Typed<Double> DOUBLE = new Typed<>(SimpleType.DOUBLE, Double.class);
  private static final Typed<Object> ITEM = new Typed<>(TypeParamType.create("A"), Object.class);

  private KubernetesFunctions() {}

  static Overloads all() {
    Overloads all = new Overloads();
    addQuantities(all);
    addVersions(all);
    addLists(all);
    addRegexes(all);
    return all;
  }

  private static void addQuantities(Overloads all) {
    all.function("quantity", STRING, QUANTITY, it -> valid(Amount.parse(it), "quantity", it));
    all.function("isQuantity", STRING, BOOL, it -> Amount.parse(it) != null);
    all.function("sign", QUANTITY, INT, Amount::sign);
    all.method("isInteger", QUANTITY, BOOL, Amount::isInteger);
    all.method("asInteger", QUANTITY, INT, Amount::asInteger);
    all.method("asApproximateFloat", QUANTITY, DOUBLE, Amount::asApproximateFloat);
    all.method("add", QUANTITY, QUANTITY, QUANTITY, Amount::plus);
    all.method("add", QUANTITY, INT, QUANTITY, (a, b) -> a.plus(Amount.of(b)));
    all.method("sub", QUANTITY, QUANTITY, QUANTITY, Amount::minus);
    all.method("sub", QUANTITY, INT, QUANTITY, (a, b) -> a.minus(Amount.of(b)));
    addComparisons(all, QUANTITY);
  }

  private static void addVersions(Overloads all) {
    all.function("semver", STRING, SEMVER, it -> valid(Semver.parse(it, false), "version", it));
    all.function(
        "semver",
        STRING,
        BOOL,
        SEMVER,
        (it, lenient) -> valid(Semver.parse(it, lenient), "version", it));
    all.function("isSemver", STRING, BOOL, it -> Semver.parse(it, false) != null);
    all.function(
        "isSemver", STRING, BOOL, BOOL, (it, lenient) -> Semver.parse(it, lenient) != null);
    all.method("major", SEMVER, INT, it -> it.number(0));
    all.method("minor", SEMVER, INT, it -> it.number(1));
    all.method("patch", SEMVER, INT, it -> it.number(2));
    addComparisons(all, SEMVER);
  }

  private static <T extends Comparable<T>> void addComparisons(Overloads all, Typed<T> type) {
    all.method("compareTo", type, type, INT, (a, b) -> (long) Integer.signum(a.compareTo(b)));
    all.method("isGreaterThan", type, type, BOOL, (a, b) -> a.compareTo(b) > 0);
    all.method("isLessThan", type, type, BOOL, (a, b) -> a.compareTo(b) < 0);
  }

  private static Object valid(@Nullable Object parsed, String kind, String text) {
    if (parsed == null) {
      throw Overloads.failure("not a " + kind + ": '" + text + "'");
    }
    return parsed;
  }

  private static void addLists(Overloads all) {
    Typed<?> list = listOf(ITEM.declared());
    all.method("indexOf", list, ITEM, INT, (it, item) -> (long) ((List<?>) it).indexOf(item));
    all.method(
        "lastIndexOf", list, ITEM, INT, (it, item) -> (long) ((List<?>) it).lastIndexOf(item));
    all.method("isSorted", list, BOOL, it -> isSorted((List<?>) it));
    all.method("min", list, ITEM, it -> extreme((List<?>) it, 1));
    all.method("max", list, ITEM, it -> extreme((List<?>) it, -1));
    all.method("sum", list, ITEM, it -> sum((List<?>) it));
  }

  private static Typed<?> listOf(CelType items) {
    return new Typed<>(ListType.create(items), List.class);
  }

  private static boolean isSorted(List<?> items) {
    return IntStream.range(1, items.size())
        .allMatch(i -> compare(items.get(i - 1), items.get(i)) <= 0);
  }

  private static Object extreme(List<?> items, int sign) {
    return items.stream()
        .min((a, b) -> sign * compare(a, b))
        .orElseThrow(() -> Overloads.failure("an empty list has no least or greatest item"));
  }

  private static int compare(Object first, Object second) {
    if (first instanceof Long a && second instanceof Long b) {
      return a.compareTo(b);
    } else if (first instanceof Double a && second instanceof Double b) {
      return a.compareTo(b);
    } else if (first instanceof String a && second instanceof String b) {
      return a.compareTo(b);
    } else if (first instanceof Boolean a && second instanceof Boolean b) {
      return a.compareTo(b);
    }
    throw new Undecided("Berth orders only lists of int, double, string or bool");
  }

  private static Object sum(List<?> items) {
    if (items.stream().allMatch(Long.class::isInstance)) {
      return items.stream().mapToLong(Long.class::cast).reduce(0, Math::addExact);
    } else if (items.stream().allMatch(Double.class::isInstance)) {
      return items.stream().mapToDouble(Double.class::cast).reduce(0, Double::sum);
    }
    throw new Undecided("Berth sums only lists of int or double");
  }

  private static void addRegexes(Overloads all) {
    Typed<?> strings = listOf(SimpleType.STRING);
    all.method("find", STRING, STRING, STRING, (it, regex) -> String.join("", find(it, regex, 1)));
    all.method("findAll", STRING, STRING, strings, (it, regex) -> find(it, regex, -1));
    all.add(
        "findAll",
        true,
        List.of(STRING, STRING, INT),
        strings,
        given -> find((String) given[0], (String) given[1], (Long) given[2]));
  }

  /** As in Go, an empty match that touches the one before it is left out. */
  private static List<String> find(String text, String regex, long most) {
    List<String> found = new ArrayList<>();
    Matcher matcher = Pattern.compile(regex).matcher(text);
    for (int end = -1; found.size() != most && matcher.find(); end = matcher.end()) {
      if (matcher.end() != end) {
        found.add(matcher.group());
      }
    }
    return found;
  }
}
