package dev.berth.importer.yarn;

import static dev.berth.importer.yarn.Capacity.HUNDRED;
import static java.math.BigDecimal.ONE;
import static java.math.BigDecimal.ZERO;
import static java.math.MathContext.DECIMAL64;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.berth.core.model.Resources;
import dev.berth.importer.Figures;
import dev.berth.importer.Import;
import dev.berth.importer.InvalidImport;
import dev.berth.importer.yarn.Capacity.Mode;
import dev.berth.importer.yarn.Capacity.Part;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Checks the capacities as YARN would, and restates them as guarantees and maximums. */
final class YarnShares {
  private static final Part NOTHING = new Part(Mode.ABSOLUTE, ZERO);
  private static final BigDecimal ROUNDING = new BigDecimal("1e-9");

  /** One queue's amounts, by resource. */
  static final class Amounts {
    final SortedMap<String, String> guarantee = new TreeMap<>();
    final SortedMap<String, String> max = new TreeMap<>();

    /** The weight of what its children's percentages leave to nobody. */
    final SortedMap<String, String> unassigned = new TreeMap<>();

    private Capacity capacity = Capacity.UNSET;
    private Capacity maximum = Capacity.UNSET;
    private Optional<BigDecimal> fraction = Optional.empty();
    private boolean guaranteesAny;

    boolean guaranteesAny() {
      return guaranteesAny;
    }

    /** Its part of the cluster's memory, if that does not depend on the cluster's size. */
    Optional<BigDecimal> fraction() {
      return fraction;
    }
  }

  /** {@code fraction} of the cluster, whose size is not known here, plus {@code fixed}. */
  private record Size(BigDecimal fraction, BigDecimal fixed) {
    static final Size CLUSTER = new Size(ONE, ZERO);

    Size times(BigDecimal numerator, BigDecimal denominator) {
      return denominator.signum() == 0
          ? new Size(ZERO, ZERO)
          : new Size(
              fraction.multiply(numerator).divide(denominator, DECIMAL64),
              fixed.multiply(numerator).divide(denominator, DECIMAL64));
    }

    /** Whatever the size of the cluster. */
    boolean exceeds(Size other) {
      BigDecimal moreFraction = fraction.subtract(other.fraction);
      BigDecimal moreFixed = fixed.subtract(other.fixed);
      return moreFraction.min(moreFixed).compareTo(ROUNDING.negate()) > 0
          && moreFraction.max(moreFixed).compareTo(ROUNDING) > 0;
    }

    String text(String resource) {
      return fraction.signum() == 0
          ? Figures.quantity(resource, fixed)
          : Figures.plain(fraction.multiply(HUNDRED)) + "% of the cluster";
    }
  }

  private final Map<YarnQueue, Amounts> amounts = new HashMap<>();
  private final List<String> problems = new ArrayList<>();

  private YarnShares() {}

  /** {@code extraResources} are shared by percentages and weights, as cpu and memory are. */
  static YarnShares ofDefaultPartition(
      String file,
      YarnQueue root,
      Settings settings,
      Collection<String> extraResources,
      Import result) {
    boolean legacy =
        settings
            .use(Settings.PREFIX + "legacy-queue-mode.enabled")
            .map(Setting::isTrue)
            .orElse(true);
    YarnShares shares = new YarnShares();
    for (YarnQueue queue : root.subtree()) {
      shares.amounts.put(queue, queue.isRoot() ? new Amounts() : read(queue, "", result));
      if (legacy && !queue.isLeaf()) {
        shares.problems.addAll(SiblingRules.problems(queue, settings));
      }
    }
    return shares.divided(root, extraResources, file + ": ");
  }

  /** A queue without access to the label has no share of it, whatever its settings say. */
  static YarnShares ofLabel(
      String file,
      YarnQueue root,
      String label,
      Predicate<YarnQueue> hasAccess,
      Collection<String> extraResources,
      Import result) {
    String prefix = YarnLabels.ACCESSIBLE + "." + label + ".";
    YarnShares shares = new YarnShares();
    for (YarnQueue queue : root.subtree()) {
      shares.amounts.put(
          queue,
          queue.isRoot() || !hasAccess.test(queue) ? new Amounts() : read(queue, prefix, result));
    }
    return shares.divided(root, extraResources, "%s: for label %s, ".formatted(file, label));
  }

  private YarnShares divided(YarnQueue root, Collection<String> extraResources, String where) {
    Set<String> resources = new TreeSet<>(List.of(Resources.CPU, Resources.MEMORY));
    resources.addAll(extraResources);
    for (Amounts own : amounts.values()) {
      resources.addAll(own.capacity.vector().keySet());
      resources.addAll(own.maximum.vector().keySet());
    }
    for (String resource : resources) {
      if (problems.isEmpty()) {
        divide(root, resource, Size.CLUSTER, Size.CLUSTER);
      }
    }
    InvalidImport.throwIfAny(problems.stream().map(problem -> where + problem).toList());
    return this;
  }

  static void write(ObjectNode spec, String field, Map<String, String> amounts) {
    amounts.forEach((resource, amount) -> spec.withObjectProperty(field).put(resource, amount));
  }

  Amounts of(YarnQueue queue) {
    return requireNonNull(amounts.get(queue));
  }

  private static Amounts read(YarnQueue queue, String prefix, Import result) {
    Amounts own = new Amounts();
    queue
        .use(prefix + "capacity")
        .ifPresent(setting -> own.capacity = Capacity.parse(setting, result));
    queue
        .use(prefix + "maximum-capacity")
        .filter(setting -> !setting.text().matches("-1(\\.0*)?"))
        .ifPresent(
            setting -> {
              own.maximum = Capacity.parse(setting, result);
              if (own.maximum.modes().contains(Mode.WEIGHT)) {
                throw setting.invalid("a maximum cannot be a weight");
              }
            });
    return own;
  }

  /** Absolutes come first, percentages are of the remainder, and weights split the rest. */
  private void divide(YarnQueue parent, String resource, Size guarantee, Size max) {
    BigDecimal absolutes = sum(parent, resource, Mode.ABSOLUTE);
    BigDecimal percents = sum(parent, resource, Mode.PERCENT);
    BigDecimal weights = sum(parent, resource, Mode.WEIGHT);
    if (percents.subtract(HUNDRED).compareTo(SiblingRules.TOLERANCE) > 0) {
      problems.add(
          "the percentages of %s under %s total %s, which is over 100"
              .formatted(resource, parent.path, Figures.plain(percents)));
      return;
    }
    if (new Size(ZERO, absolutes).exceeds(guarantee)) {
      problems.add(
          "the children of %s have %s of %s, but it has only %s"
              .formatted(
                  parent.path,
                  Figures.quantity(resource, absolutes),
                  resource,
                  guarantee.text(resource)));
      return;
    }
    Size remainder = new Size(guarantee.fraction(), guarantee.fixed().subtract(absolutes));
    BigDecimal rest = HUNDRED.subtract(percents).max(ZERO);
    // Berth's percentages are of the whole parent and stop at 100. Its weights do as YARN's do.
    boolean asWeights =
        percents.signum() > 0 && (absolutes.signum() > 0 || percents.compareTo(HUNDRED) > 0);
    if (asWeights && weights.signum() == 0 && rest.compareTo(SiblingRules.TOLERANCE) > 0) {
      of(parent).unassigned.put(resource, new Part(Mode.WEIGHT, rest).text(resource));
    }
    for (YarnQueue child : parent.children) {
      Part part = part(child, resource);
      if (part.mode() == Mode.ABSOLUTE || part.value().signum() == 0) {
        Part quantity = new Part(Mode.ABSOLUTE, part.value());
        assign(child, resource, quantity, new Size(ZERO, part.value()), max);
        continue;
      }
      BigDecimal percent =
          part.mode() == Mode.PERCENT
              ? part.value()
              : rest.multiply(part.value()).divide(weights, DECIMAL64);
      Size size = remainder.times(percent, percents.max(HUNDRED));
      Part asWeight = percent.signum() == 0 ? NOTHING : new Part(Mode.WEIGHT, percent);
      assign(child, resource, asWeights ? asWeight : part, size, max);
    }
  }

  private void assign(YarnQueue queue, String resource, Part part, Size size, Size parentMax) {
    Amounts own = of(queue);
    own.guarantee.put(resource, part.text(resource));
    own.guaranteesAny |= part.value().signum() > 0;
    if (resource.equals(Resources.MEMORY) && size.fixed().signum() == 0) {
      own.fraction = Optional.of(size.fraction());
    }
    Size max = parentMax;
    Part limit = own.maximum.of(resource).orElse(new Part(Mode.PERCENT, HUNDRED));
    if (limit.mode() == Mode.ABSOLUTE || limit.value().compareTo(HUNDRED) < 0) {
      own.max.put(resource, limit.text(resource));
      max =
          limit.mode() == Mode.ABSOLUTE
              ? new Size(ZERO, limit.value())
              : parentMax.times(limit.value(), HUNDRED);
    }
    if (size.exceeds(max)) {
      problems.add(
          "%s is guaranteed %s of %s, which is above its maximum of %s"
              .formatted(queue.path, size.text(resource), resource, max.text(resource)));
    }
    divide(queue, resource, size, max);
  }

  private BigDecimal sum(YarnQueue parent, String resource, Mode mode) {
    return parent.children.stream()
        .map(child -> part(child, resource))
        .filter(part -> part.mode() == mode)
        .map(Part::value)
        .reduce(ZERO, BigDecimal::add);
  }

  private Part part(YarnQueue queue, String resource) {
    return of(queue).capacity.of(resource).orElse(NOTHING);
  }
}
