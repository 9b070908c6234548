package dev.berth.core.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Amounts by resource name: cpu in millicores, the rest in whole units. A missing amount is zero.
 * Amounts are negative only in the result of a subtraction. Sums saturate instead of wrapping.
 */
public final class Resources {
  public static final String CPU = "cpu";
  public static final String MEMORY = "memory";
  public static final String PODS = "pods";

  private static final String[] NO_NAMES = {};
  private static final long[] NO_AMOUNTS = {};
  public static final Resources NONE = new Resources(0, 0, 0, NO_NAMES, NO_AMOUNTS);

  // Nearly every vector has these three, and a field is much cheaper than a look-up.
  private final long cpuMillis;
  private final long memoryBytes;
  private final long pods;
  // Sorted by name, with no zero amounts, so that equal vectors have equal arrays.
  private final String[] otherNames;
  private final long[] otherAmounts;

  private Resources(
      long cpuMillis, long memoryBytes, long pods, String[] otherNames, long[] otherAmounts) {
    this.cpuMillis = cpuMillis;
    this.memoryBytes = memoryBytes;
    this.pods = pods;
    this.otherNames = otherNames;
    this.otherAmounts = otherAmounts;
  }

  public static Resources of(String name, long amount) {
    return switch (name) {
      case CPU -> new Resources(amount, 0, 0, NO_NAMES, NO_AMOUNTS);
      case MEMORY -> new Resources(0, amount, 0, NO_NAMES, NO_AMOUNTS);
      case PODS -> new Resources(0, 0, amount, NO_NAMES, NO_AMOUNTS);
      default ->
          amount == 0
              ? NONE
              : new Resources(0, 0, 0, new String[] {name.intern()}, new long[] {amount});
    };
  }

  public static Resources of(Map<String, Long> amounts) {
    Resources sum = NONE;
    for (Map.Entry<String, Long> entry : amounts.entrySet()) {
      sum = sum.plus(of(entry.getKey(), entry.getValue()));
    }
    return sum;
  }

  /** Whether a device plugin or an operator offers the resource, as with {@code nvidia.com/gpu}. */
  public static boolean isExtended(String name) {
    return name.indexOf('/') >= 0;
  }

  public long get(String name) {
    return switch (name) {
      case CPU -> cpuMillis;
      case MEMORY -> memoryBytes;
      case PODS -> pods;
      default -> other(name);
    };
  }

  private long other(String name) {
    int index = indexOf(name);
    return index < 0 ? 0 : otherAmounts[index];
  }

  private int indexOf(String name) {
    for (int i = 0; i < otherNames.length; i++) {
      if (otherNames[i].equals(name)) {
        return i;
      }
    }
    return -1;
  }

  public long cpuMillis() {
    return cpuMillis;
  }

  public long memoryBytes() {
    return memoryBytes;
  }

  /** The resources whose amount is not zero: cpu, memory, pods, then the rest by name. */
  public List<String> names() {
    List<String> names = new ArrayList<>(3 + otherNames.length);
    if (cpuMillis != 0) {
      names.add(CPU);
    }
    if (memoryBytes != 0) {
      names.add(MEMORY);
    }
    if (pods != 0) {
      names.add(PODS);
    }
    Collections.addAll(names, otherNames);
    return names;
  }

  public boolean isEmpty() {
    return cpuMillis == 0 && memoryBytes == 0 && pods == 0 && otherNames.length == 0;
  }

  /** Whether this has some of an extended resource that {@code other} has none of. */
  public boolean hasExtendedMissingFrom(Resources other) {
    for (int i = 0; i < otherNames.length; i++) {
      if (otherAmounts[i] > 0 && isExtended(otherNames[i]) && other.other(otherNames[i]) == 0) {
        return true;
      }
    }
    return false;
  }

  public boolean hasExtended() {
    return hasExtendedMissingFrom(NONE);
  }

  public Resources plus(Resources other) {
    return other.isEmpty() ? this : add(other, 1);
  }

  public Resources minus(Resources other) {
    return other.isEmpty() ? this : add(other, -1);
  }

  /** For amounts and factors that are not negative. */
  public Resources times(int factor) {
    long most = Long.MAX_VALUE / Math.max(1, factor);
    return combine(NONE, (amount, unused) -> amount > most ? Long.MAX_VALUE : amount * factor);
  }

  public Resources max(Resources other) {
    return combine(other, Math::max);
  }

  public Resources min(Resources other) {
    return combine(other, Math::min);
  }

  public Resources atLeastZero() {
    boolean negative = cpuMillis < 0 || memoryBytes < 0 || pods < 0;
    for (long amount : otherAmounts) {
      negative |= amount < 0;
    }
    return negative ? max(NONE) : this;
  }

  /** Whether {@code room} has enough of everything asked for here. Other resources are ignored. */
  public boolean fitsIn(Resources room) {
    if ((cpuMillis > 0 && cpuMillis > room.cpuMillis)
        || (memoryBytes > 0 && memoryBytes > room.memoryBytes)
        || (pods > 0 && pods > room.pods)) {
      return false;
    }
    for (int i = 0; i < otherNames.length; i++) {
      if (otherAmounts[i] > 0 && otherAmounts[i] > room.other(otherNames[i])) {
        return false;
      }
    }
    return true;
  }

  /** How many times this fits in {@code room}, up to {@code limit}. */
  public int copiesIn(Resources room, int limit) {
    if (!fitsIn(room)) {
      return 0;
    }
    long copies = Math.min(limit, copies(cpuMillis, room.cpuMillis));
    copies =
        Math.min(copies, Math.min(copies(memoryBytes, room.memoryBytes), copies(pods, room.pods)));
    for (int i = 0; i < otherNames.length; i++) {
      copies = Math.min(copies, copies(otherAmounts[i], room.other(otherNames[i])));
    }
    return (int) copies;
  }

  private static long copies(long amount, long room) {
    return amount <= 0 ? Long.MAX_VALUE : room / amount;
  }

  /** What {@code room} lacks of the things asked for here. */
  public Resources shortfallIn(Resources room) {
    return combine(room, (asked, free) -> asked <= 0 ? 0 : Math.max(0, saturatedSum(asked, -free)));
  }

  /** Whether both have some of one resource. */
  public boolean overlaps(Resources other) {
    return !min(other).atLeastZero().isEmpty();
  }

  /** Most sums keep this vector's names, and can share its arrays. */
  private Resources add(Resources that, int sign) {
    long[] amounts = that.otherNames.length == 0 ? otherAmounts : otherAmounts.clone();
    for (int i = 0; i < that.otherNames.length; i++) {
      int own = indexOf(that.otherNames[i]);
      long sum = own < 0 ? 0 : saturatedSum(amounts[own], sign * that.otherAmounts[i]);
      if (sum == 0) {
        return combine(that, (left, right) -> saturatedSum(left, sign * right));
      }
      amounts[own] = sum;
    }
    return new Resources(
        saturatedSum(cpuMillis, sign * that.cpuMillis),
        saturatedSum(memoryBytes, sign * that.memoryBytes),
        saturatedSum(pods, sign * that.pods),
        otherNames,
        amounts);
  }

  private Resources combine(Resources that, LongBinaryOperator operator) {
    int most = otherNames.length + that.otherNames.length;
    String[] names = most == 0 ? NO_NAMES : new String[most];
    long[] amounts = most == 0 ? NO_AMOUNTS : new long[most];
    int count = 0;
    int left = 0;
    int right = 0;
    while (left < otherNames.length || right < that.otherNames.length) {
      int order =
          left == otherNames.length
              ? 1
              : right == that.otherNames.length
                  ? -1
                  : otherNames[left].compareTo(that.otherNames[right]);
      names[count] = order <= 0 ? otherNames[left] : that.otherNames[right];
      amounts[count] =
          operator.applyAsLong(
              order <= 0 ? otherAmounts[left++] : 0, order >= 0 ? that.otherAmounts[right++] : 0);
      if (amounts[count] != 0) {
        count++;
      }
    }
    return new Resources(
        operator.applyAsLong(cpuMillis, that.cpuMillis),
        operator.applyAsLong(memoryBytes, that.memoryBytes),
        operator.applyAsLong(pods, that.pods),
        count == most ? names : Arrays.copyOf(names, count),
        count == most ? amounts : Arrays.copyOf(amounts, count));
  }

  private static long saturatedSum(long left, long right) {
    long sum = left + right;
    if (((left ^ sum) & (right ^ sum)) < 0) {
      return left < 0 ? -Long.MAX_VALUE : Long.MAX_VALUE;
    }
    return sum;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Resources that
        && cpuMillis == that.cpuMillis
        && memoryBytes == that.memoryBytes
        && pods == that.pods
        && Arrays.equals(otherAmounts, that.otherAmounts)
        && Arrays.equals(otherNames, that.otherNames);
  }

  @Override
  public int hashCode() {
    return 31 * Long.hashCode(31 * (31 * cpuMillis + memoryBytes) + pods)
        + 31 * Arrays.hashCode(otherNames)
        + Arrays.hashCode(otherAmounts);
  }

  public static boolean isInBytes(String name) {
    return !name.equals(CPU) && !name.equals(PODS) && !isExtended(name);
  }

  /** One amount as a Kubernetes quantity, such as {@code 1500m} or {@code 4Gi}. */
  public static String format(String name, long amount) {
    if (name.equals(CPU)) {
      return amount % 1000 == 0 ? Long.toString(amount / 1000) : amount + "m";
    }
    if (!isInBytes(name) || amount == 0) {
      return Long.toString(amount);
    }
    int steps = Math.min(4, Long.numberOfTrailingZeros(amount) / 10);
    return (amount >> (10 * steps)) + List.of("", "Ki", "Mi", "Gi", "Ti").get(steps);
  }

  @Override
  public String toString() {
    StringJoiner text = new StringJoiner(", ").setEmptyValue("nothing");
    names().forEach(name -> text.add(name + "=" + format(name, get(name))));
    return text.toString();
  }
}
