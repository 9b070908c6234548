package dev.berth.core.explain;

import static java.util.Objects.requireNonNull;

import dev.berth.core.decision.Figure;
import dev.berth.core.decision.Party;
import dev.berth.core.decision.Step;
import dev.berth.core.eviction.Ask;
import dev.berth.core.eviction.Clearance;
import dev.berth.core.model.BudgetInfo;
import dev.berth.core.state.Budgets;
import dev.berth.core.state.graph.Pod;
import dev.berth.core.state.graph.Unit;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The victims that a search would have taken, had a budget or minRuntime not been in its way. */
public final class Obstructions {
  private static final String TOO_YOUNG = "it has not run for the minRuntime of ";

  private Obstructions() {}

  /** One step for each budget over the guarded pods. */
  public static List<Step> budgets(List<Pod> guarded, Budgets budgets) {
    Map<BudgetInfo, List<Pod>> byBudget = new LinkedHashMap<>();
    for (Pod pod : guarded) {
      budgets
          .infosOver(pod)
          .forEach(info -> byBudget.computeIfAbsent(info, unused -> new ArrayList<>()).add(pod));
    }
    // Those that are in the way come before those that merely select a victim.
    return byBudget.entrySet().stream()
        .map(entry -> budget(entry.getKey(), entry.getValue(), budgets))
        .sorted(Comparator.comparing(step -> step.state() != Step.State.REJECTED))
        .limit(Step.SAMPLE)
        .toList();
  }

  private static Step budget(BudgetInfo info, List<Pod> pods, Budgets budgets) {
    int allowed = budgets.disruptionsLeft(info);
    boolean overlaps = pods.stream().anyMatch(pod -> budgets.infosOver(pod).size() > 1);
    String diagnostic = "it allows enough disruptions";
    if (overlaps) {
      diagnostic = "another budget selects the same pod, which the Eviction API refuses";
    } else if (allowed < pods.size()) {
      diagnostic = "it allows too few disruptions";
    }
    Step.State state = overlaps || allowed < pods.size() ? Step.State.REJECTED : Step.State.INFO;
    return Step.of(Step.Kind.BUDGET, info.name(), state, diagnostic)
        .in(info.namespace())
        .withFigures(
            List.of(Figure.count("required", pods.size()), Figure.count("available", allowed)))
        .withChildren(pods.stream().limit(Step.SAMPLE).map(Obstructions::spared).toList());
  }

  /** One step for each of the victims that are too young, the youngest first. */
  public static List<Step> youngUnits(Ask ask, Clearance clearance) {
    List<Map.Entry<Unit, Instant>> young = new ArrayList<>();
    for (Unit unit : clearance.victims()) {
      Instant maturity = ask.maturityOf(unit);
      if (maturity.isAfter(ask.now())) {
        young.add(Map.entry(unit, maturity));
      }
    }
    young.sort(Map.Entry.<Unit, Instant>comparingByValue().reversed());
    Step[] steps = new Step[Math.min(young.size(), Step.SAMPLE)];
    for (int i = 0; i < steps.length; i++) {
      steps[i] = young(ask, young.get(i).getKey(), young.get(i).getValue());
    }
    return List.of(steps);
  }

  private static Step young(Ask ask, Unit unit, Instant maturity) {
    Party party = Figures.partyOf(unit);
    Duration minRuntime =
        ask.queues().timesFor(unit.pods().get(0), ask.state().policy()).minRuntime();
    String queue = ask.queues().of(unit.account()).sourceOfMinRuntime();
    return Step.of(
            Step.Kind.VICTIM,
            party.name(),
            Step.State.SKIPPED,
            TOO_YOUNG + (queue == null ? "the policy" : "queue " + queue))
        .in(party.namespace())
        .withFigures(
            List.of(Figure.duration("minRuntime", minRuntime), Figure.time("until", maturity)));
  }

  /** One step for each pod that the API server would not evict. Its words may name the pod. */
  public static List<Step> refusedPods(List<Pod> pods) {
    return pods.stream()
        .limit(Step.SAMPLE)
        .map(
            pod ->
                spared(pod)
                    .withChildren(
                        List.of(
                            Step.of(
                                    Step.Kind.PROBLEM,
                                    requireNonNull(pod.evictionRefusal()),
                                    Step.State.REJECTED,
                                    "said the API server")
                                .in(pod.ref().namespace()))))
        .toList();
  }

  private static Step spared(Pod pod) {
    return Step.of(Step.Kind.VICTIM, pod.ref().name(), Step.State.SKIPPED, "")
        .in(pod.ref().namespace());
  }

  static Finding ofBudgets(List<Step> budgets) {
    Step first = budgets.isEmpty() ? null : budgets.get(0);
    if (first == null || first.state() != Step.State.REJECTED) {
      return new Finding(
          "a gang is guarded as a whole",
          "Wait: Berth tries again whenever a budget changes.",
          budgets);
    }
    long required = Figures.amountOf("required", first.figures());
    long available = Figures.amountOf("available", first.figures());
    if (available >= required) {
      return new Finding(
          "two budgets select one of them, and the Eviction API refuses such a pod",
          "Have the budgets' owner narrow their selectors, so that each pod has one budget.",
          budgets);
    }
    return new Finding(
        "it needs "
            + Figures.counted(required, "disruption")
            + ", and the budget allows "
            + available,
        "It can evict once the budget allows "
            + Figures.counted(required, "disruption")
            + ": when more of the budget's pods are ready, or its owner loosens it.",
        budgets);
  }

  /** Says until when, if the budgets have a deadline. */
  static Finding withDeadline(Finding budgets) {
    Step deadline = BudgetDeadlineStep.among(budgets.steps());
    if (deadline == null) {
      return budgets;
    }
    Instant until = BudgetDeadlineStep.untilOf(deadline);
    return new Finding(
        budgets.detail() + BudgetDeadlineStep.clauseFor(budgets.steps()),
        "Wait until %s, when Berth takes the room in spite of the budgets, or have their owner"
            + " loosen them.",
        List.of(Figure.time("until", until)),
        budgets.steps());
  }

  static Finding ofYoungUnits(List<Step> units, Instant now) {
    if (units.isEmpty()) {
      return new Finding("", "Wait, or lower eviction.minRuntime.", units);
    }
    List<Figure> youngest = units.get(0).figures();
    Instant until = Instant.ofEpochSecond(Figures.amountOf("until", youngest));
    long left = Math.max(0, Duration.between(now, until).toSeconds());
    String whose = units.get(0).diagnostic().substring(TOO_YOUNG.length());
    return new Finding(
        "the youngest has %ds of %ds to go, by the minRuntime of %s"
            .formatted(left, Figures.amountOf("minRuntime", youngest), whose),
        "Wait until %s, or lower eviction.minRuntime of "
            + whose
            + ". A pod within its queue's guarantee does not wait for it.",
        List.of(Figure.time("until", until)),
        units);
  }
}
