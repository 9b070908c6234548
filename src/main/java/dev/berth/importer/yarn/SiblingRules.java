package dev.berth.importer.yarn;

import static dev.berth.importer.yarn.Capacity.HUNDRED;
import static java.util.stream.Collectors.joining;

import dev.berth.core.model.Resources;
import dev.berth.importer.Figures;
import dev.berth.importer.Import;
import dev.berth.importer.yarn.Capacity.Mode;
import dev.berth.importer.yarn.Capacity.Part;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** What YARN's legacy queue mode demands of one parent's children, in each partition. */
final class SiblingRules {
  static final BigDecimal TOLERANCE = new BigDecimal("0.05");
  private static final String LABELS = "accessible-node-labels.";

  private final YarnQueue parent;
  private final String suffix;
  private final String subject;

  private SiblingRules(YarnQueue parent, String suffix, String subject) {
    this.parent = parent;
    this.suffix = suffix;
    this.subject = subject + " under " + parent.path;
  }

  static List<String> problems(YarnQueue parent, Settings settings) {
    Set<String> labels = new TreeSet<>();
    Stream.concat(Stream.of(parent), parent.children.stream())
        .forEach(queue -> labels.addAll(settings.between(queue.key(LABELS), ".capacity")));
    return Stream.concat(
            Stream.of(new SiblingRules(parent, "capacity", "the capacities")),
            labels.stream()
                .map(
                    label ->
                        new SiblingRules(
                            parent, LABELS + label + ".capacity", "the shares of label " + label)))
        .flatMap(rules -> rules.problem().stream())
        .toList();
  }

  private Optional<String> problem() {
    boolean mayBeZero = parent.use("allow-zero-capacity-sum").filter(Setting::isTrue).isPresent();
    List<Mode> modes =
        parent.children.stream()
            .flatMap(child -> capacity(child).modes().stream())
            .distinct()
            .toList();
    if (modes.size() > 1) {
      return needsMixedMode(
          "mix " + modes.stream().map(SiblingRules::word).collect(joining(" and ")));
    }
    List<Mode> above = parent.isRoot() ? List.of() : capacity(parent).modes();
    if (!modes.isEmpty()
        && !above.isEmpty()
        && above.contains(Mode.ABSOLUTE) != modes.contains(Mode.ABSOLUTE)) {
      return needsMixedMode(
          "are %s, but its own is %s".formatted(word(modes.get(0)), word(above.get(0))));
    }
    if (modes.contains(Mode.WEIGHT) || modes.contains(Mode.ABSOLUTE)) {
      return Optional.empty();
    }
    BigDecimal sum =
        parent.children.stream().map(this::figure).reduce(BigDecimal.ZERO, BigDecimal::add);
    boolean nothingToShare = !parent.isRoot() && figure(parent).signum() == 0;
    if (sum.subtract(HUNDRED).abs().compareTo(TOLERANCE) <= 0
        || (sum.signum() == 0 && (mayBeZero || nothingToShare))) {
      return Optional.empty();
    }
    return Optional.of(
        "%s total %s, not 100: %s"
            .formatted(
                subject,
                Figures.plain(sum),
                parent.children.stream()
                    .map(child -> child.name + " " + Figures.plain(figure(child)))
                    .collect(joining(", "))));
  }

  private Optional<String> needsMixedMode(String fault) {
    return Optional.of(
        "%s %s, which needs %slegacy-queue-mode.enabled set to false"
            .formatted(subject, fault, Settings.PREFIX));
  }

  private BigDecimal figure(YarnQueue queue) {
    return capacity(queue).of(Resources.MEMORY).map(Part::value).orElse(BigDecimal.ZERO);
  }

  /** Only checked here, so what parsing leaves out is not reported. */
  private Capacity capacity(YarnQueue queue) {
    return queue.peek(suffix).map(set -> Capacity.parse(set, new Import())).orElse(Capacity.UNSET);
  }

  private static String word(Mode mode) {
    return mode.name().toLowerCase(Locale.ROOT);
  }
}
