package dev.berth.simulator;

import static dev.berth.simulator.RandomCluster.Feature.BUDGETS;
import static dev.berth.simulator.RandomCluster.Feature.CONSTRAINTS;
import static dev.berth.simulator.RandomCluster.Feature.GANGS;
import static dev.berth.simulator.RandomCluster.Feature.GUARANTEES;
import static dev.berth.simulator.RandomCluster.Feature.UNSTARTABLE_PODS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.decision.Decision;
import dev.berth.core.decision.Figure;
import dev.berth.core.decision.Outcome;
import dev.berth.core.decision.Reason;
import dev.berth.core.decision.Refusal;
import dev.berth.core.decision.Step;
import dev.berth.core.decision.Step.Kind;
import dev.berth.core.decision.Why;
import dev.berth.core.model.PodInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.report.PlanSnapshot;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.statistics.Statistics;

@PropertyDefaults(tries = 40, shrinking = ShrinkingMode.OFF, edgeCases = EdgeCasesMode.NONE)
class ExplanationsTest {
  private static final Set<Reason> SURVEYED =
      Set.of(
          Reason.NO_MATCHING_NODE,
          Reason.TOO_BIG,
          Reason.NO_ROOM,
          Reason.POD_CONSTRAINTS,
          Reason.NEVER_EVICTS,
          Reason.EVICTION_OFF);

  @Provide
  Arbitrary<Long> seeds() {
    return Arbitraries.randomValue(random -> random.nextLong(1_000_000_000));
  }

  @Property(seed = "1")
  void whyAgreesWithThePlanForEveryWaitingPod(@ForAll("seeds") long seed) {
    View run = RandomCluster.play(seed, UNSTARTABLE_PODS, CONSTRAINTS, GANGS);
    PlanSnapshot plan = run.plan();

    for (PodInfo pod : run.pods()) {
      Refusal refusal = plan.waits().get(pod.ref().uid());
      Why why = run.planner().why(pod.ref().namespace(), pod.ref().name());
      assertThat(why.state() == Why.State.WAITING).as("%s", why).isEqualTo(refusal != null);
      if (refusal != null) {
        assertThat(why.reason()).isEqualTo(refusal.reason());
        assertThat(why.remedy()).isNotEmpty();
        assertBacksUpItsReason(why, run.nodes().size());
        assertNamesNoOtherNamespace(why.summary() + why.remedy(), why.tree(), pod.ref(), run);
        Statistics.collect(refusal.reason());
      }
    }
    assertThat(run.plan()).as("asking changes nothing").isEqualTo(plan);
    Statistics.coverage(
        coverage ->
            Stream.of(
                    Reason.NO_ROOM,
                    Reason.TOO_BIG,
                    Reason.NO_MATCHING_NODE,
                    Reason.AT_MAXIMUM,
                    Reason.GANG_INCOMPLETE)
                .forEach(reason -> coverage.check(reason).count(pods -> pods >= 5)));
  }

  private static void assertBacksUpItsReason(Why why, int nodes) {
    List<Step> steps = why.tree().walk().toList();
    for (Step step : steps) {
      List<Step> groups =
          step.children().stream().filter(child -> child.kind() == Kind.NODES).toList();
      // Under a holder stand its held nodes alone.
      if (!groups.isEmpty() && step.kind() != Kind.WORKLOAD) {
        assertThat(groups.stream().mapToInt(Step::count).sum()).as("%s", why).isEqualTo(nodes);
      }
      if (step.kind() == Kind.NODES || step.kind() == Kind.LIMIT) {
        String bound =
            Set.of(Reason.ABOVE_MAXIMUM, Reason.POD_TOO_LARGE).contains(why.reason())
                ? "maximum"
                : "available";
        assertThat(amounts(step, "required")).as("%s", why).hasSameSizeAs(amounts(step, bound));
        for (int i = 0; i < amounts(step, "required").size(); i++) {
          assertThat(amounts(step, "required").get(i))
              .as("%s", why)
              .isGreaterThan(amounts(step, bound).get(i));
        }
      }
    }
    if (SURVEYED.contains(why.reason())
        && steps.stream().noneMatch(ExplanationsTest::isTheGangsRoom)) {
      assertThat(steps).as("%s", why).noneMatch(step -> step.name().equals("Fits"));
    }
    if (why.reason() == Reason.AT_MAXIMUM || why.reason() == Reason.ABOVE_MAXIMUM) {
      assertThat(steps).as("%s", why).anyMatch(step -> step.kind() == Kind.LIMIT);
    }
  }

  private static boolean isTheGangsRoom(Step step) {
    return step.kind() == Kind.GANG && step.state() == Step.State.REJECTED;
  }

  private static List<Long> amounts(Step step, String name) {
    return step.figures().stream()
        .filter(figure -> figure.name().equals(name))
        .map(Figure::amount)
        .toList();
  }

  @Property(seed = "2")
  void everyRecordHasItsGroundsAndKeepsOtherNamespacesOutOfItsText(@ForAll("seeds") long seed) {
    View run = RandomCluster.play(seed, GUARANTEES, BUDGETS);

    for (Decision decision : run.decisions()) {
      Step tree = decision.tree();
      assertNamesNoOtherNamespace(
          decision.summary() + decision.remedy(), tree, decision.pod(), run);
      if (decision.outcome() == Outcome.PLACED
          && tree.walk().anyMatch(step -> step.diagnostic().equals("Berth chose it"))) {
        assertThat(tree.walk()).as("%s", decision).anyMatch(step -> step.kind() == Kind.KEY);
      }
      if (decision.outcome() == Outcome.EVICTED && decision.counterpart() != null) {
        assertThat(tree.walk().map(Step::kind))
            .containsSubsequence(Kind.ASKER, Kind.QUEUE, Kind.VICTIM, Kind.QUEUE);
      }
      Statistics.collect(decision.reason());
    }
    Statistics.coverage(
        coverage ->
            Stream.of(Reason.RECLAIM, Reason.BUDGET, Reason.ROOM_MADE)
                .forEach(reason -> coverage.check(reason).count(records -> records >= 5)));
  }

  private static void assertNamesNoOtherNamespace(
      String sentences, Step tree, PodRef pod, View run) {
    String text = sentences + tree.walk().map(Step::diagnostic).collect(Collectors.joining(" "));
    for (PodInfo other : run.pods()) {
      if (!other.ref().namespace().equals(pod.namespace()) && text.contains(other.ref().name())) {
        throw new AssertionError("pod " + pod + " is told of " + other.ref() + ": " + text);
      }
    }
  }
}
