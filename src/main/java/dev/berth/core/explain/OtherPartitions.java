package dev.berth.core.explain;

import dev.berth.core.decision.Refusal;
import dev.berth.core.decision.Step;
import dev.berth.core.decision.Why;
import dev.berth.core.state.graph.Unit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Why a unit with fallbacks has not started in the other partitions of its list. */
final class OtherPartitions {
  private OtherPartitions() {}

  /** The finding, with a clause and a step for each. */
  static Finding addTo(Finding finding, Unit unit) {
    Map<String, Refusal> others = unit.refusalsElsewhere();
    if (others.isEmpty()) {
      return finding;
    }
    List<Step> steps = new ArrayList<>(finding.steps());
    StringBuilder detail = new StringBuilder(finding.detail());
    others.forEach(
        (partition, refusal) -> {
          String message = refusal.message() + BudgetDeadlineStep.clauseFor(refusal.steps());
          detail.append(detail.isEmpty() ? "in" : ". In");
          detail.append(" partition %s, %s".formatted(partition, message));
          steps.add(Step.of(Step.Kind.PARTITION, partition, Step.State.REJECTED, message));
        });
    return new Finding(detail.toString(), finding.remedy(), finding.blanks(), steps);
  }

  /** One line with the reason in each partition, if it has no holds and the line has room. */
  static Optional<String> headline(Unit unit, Refusal own) {
    if (unit.state().refusal() == null || unit.refusalsElsewhere().isEmpty()) {
      return Optional.empty();
    }
    Map<String, Refusal> all = new LinkedHashMap<>();
    all.put(unit.account().partition(), own);
    all.putAll(unit.refusalsElsewhere());
    return Stream.of(
            line(all, refusal -> refusal.reason().summary()),
            line(all, refusal -> refusal.reason().publicName()))
        .filter(line -> line.length() <= Why.LONGEST_CAUSE)
        .findFirst();
  }

  private static String line(Map<String, Refusal> all, Function<Refusal, String> words) {
    return all.entrySet().stream()
        .map(each -> " In %s: %s.".formatted(each.getKey(), words.apply(each.getValue())))
        .collect(Collectors.joining("", "No partition takes it.", ""));
  }
}
