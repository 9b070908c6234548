package dev.berth.core;

import static org.assertj.core.api.Assertions.assertThat;

import dev.berth.core.action.Action;
import dev.berth.core.action.EvictionAnswer;
import dev.berth.core.action.NodeMarking;
import dev.berth.core.action.NodeWarning;
import dev.berth.core.decision.Decision;
import dev.berth.core.decision.HoldLoss;
import dev.berth.core.decision.Refusal;
import dev.berth.core.model.NodeInfo;
import dev.berth.core.model.PodRef;
import dev.berth.core.plan.Planner;
import dev.berth.core.report.PlanSnapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A planner with a clock that stands still, in a cluster that accepts dry runs and does nothing
 * else.
 */
public final class PlannerRig extends FakeOutbox {
  public final List<Action> actions = new ArrayList<>();
  public final List<NodeMarking> markings = new ArrayList<>();
  public final List<NodeWarning> nodeWarnings = new ArrayList<>();
  public final List<Decision> decisions = new ArrayList<>();
  public final List<String> faults = new ArrayList<>();
  public final List<HoldLoss> lostHolds = new ArrayList<>();
  private final List<Action.Request> preparations = new ArrayList<>();
  private Instant now = Facts.START;
  private long mostStepsInAPass;
  public final Planner planner = new Planner(() -> now, this);

  public PlannerRig nodes(NodeInfo... nodes) {
    Arrays.stream(nodes).forEach(planner::putNode);
    return plan();
  }

  /** Adds the pods in one batch. */
  public PlannerRig add(Facts.PodFacts... pods) {
    Arrays.stream(pods).forEach(pod -> planner.putPod(pod.info()));
    return plan();
  }

  public PlannerRig addEach(int count, IntFunction<Facts.PodFacts> pod) {
    return add(IntStream.range(0, count).mapToObj(pod).toArray(Facts.PodFacts[]::new));
  }

  public PlannerRig after(Duration time) {
    now = now.plus(time);
    return plan();
  }

  /** Lets time pass, so that searches that were put off end. */
  public PlannerRig afterSearches() {
    for (int tick = 0; tick < 300; tick++) {
      after(Duration.ofMillis(200));
    }
    return this;
  }

  public PlannerRig plan() {
    int passes = 0;
    do {
      long before = planner.work();
      planner.plan(() -> {});
      mostStepsInAPass = Math.max(mostStepsInAPass, planner.work() - before);
      answerPreparations();
      assertThat(++passes).as("passes without new facts").isLessThan(20);
    } while (planner.nextPlanAt().filter(at -> !at.isAfter(now)).isPresent());
    return this;
  }

  public long mostStepsInAPass() {
    return mostStepsInAPass;
  }

  /** Answers the pod's eviction. */
  public PlannerRig answer(PodRef pod, EvictionAnswer answer) {
    planner.answered(new Action.Evict(pod, Duration.ZERO, false), answer, "");
    return this;
  }

  private void answerPreparations() {
    preparations.forEach(request -> planner.answered(request, EvictionAnswer.ACCEPTED, ""));
    preparations.clear();
  }

  /** The node that the pod is held on. */
  public String nodeOf(String pod) {
    assertThat(faults).isEmpty();
    PlanSnapshot plan = planner.snapshot();
    assertThat(plan.holds()).as("holds, while these wait: %s", plan.waits()).containsKey(pod);
    return plan.holds().get(pod).node();
  }

  /** The nodes held for the pods whose names start with the prefix. */
  public List<String> nodesOf(String prefix) {
    assertThat(faults).isEmpty();
    return planner.snapshot().holds().entrySet().stream()
        .filter(hold -> hold.getKey().startsWith(prefix))
        .map(hold -> hold.getValue().node())
        .toList();
  }

  public Refusal refusalOf(String pod) {
    return planner.snapshot().waits().get(pod);
  }

  public Set<String> victims() {
    assertThat(faults).isEmpty();
    return planner.snapshot().victims();
  }

  @Override
  public void act(Action action) {
    if (action instanceof Action.Request request && !(request instanceof Action.Evict)) {
      preparations.add(request);
    } else {
      actions.add(action);
    }
  }

  @Override
  public void markNode(NodeMarking marking) {
    markings.add(marking);
  }

  @Override
  public void warnOfNode(NodeWarning warning) {
    nodeWarnings.add(warning);
  }

  @Override
  public void record(Decision decision) {
    decisions.add(decision);
  }

  @Override
  public void holdLost(HoldLoss cause) {
    lostHolds.add(cause);
  }

  @Override
  public void fault(String workload, RuntimeException cause) {
    faults.add(workload + ": " + cause);
  }
}
